// Writes description.json: the operations of routes.mjs, cut from GitHub's own description of its API, without its prose.
//   npm pack @octokit/openapi && tar xzf octokit-openapi-*.tgz
//   node test/forges/github/extract-description.mjs package
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROUTES } from './routes.mjs';

const read = (path) => readFileSync(join(process.argv[2], path), 'utf8');
const whole = JSON.parse(read('generated/api.github.com.json'));
const follow = (node) =>
  node?.$ref
    ? node.$ref
        .split('/')
        .slice(1)
        .reduce((at, key) => at[key], whole)
    : node;
const PROSE = /^(description|title|examples?|deprecated|discriminator|default|x-.*)$/;
const $defs = {};

function cut(schema) {
  if (schema.$ref) {
    const name = schema.$ref.split('/').at(-1);
    if (!$defs[name]) {
      // A schema may refer to itself.
      $defs[name] = {};
      $defs[name] = cut(follow(schema));
    }
    return { $ref: `github#/$defs/${name}` };
  }
  const { nullable, ...rest } = schema;
  const kept = Object.entries(rest).flatMap(([key, value]) => {
    if (PROSE.test(key)) return [];
    if (key === 'properties')
      return [[key, Object.fromEntries(Object.entries(value).map(([name, each]) => [name, cut(each)]))]];
    if (/^(any|one|all)Of$/.test(key)) return [[key, value.map(cut)]];
    return [[key, /^(items|additionalProperties)$/.test(key) && typeof value === 'object' ? cut(value) : value]];
  });
  // OpenAPI's `nullable` is not JSON Schema.
  return nullable ? { anyOf: [{ type: 'null' }, Object.fromEntries(kept)] } : Object.fromEntries(kept);
}

function bodyOf(node) {
  const schema = follow(node)?.content?.['application/json']?.schema;
  return schema ? cut(schema) : null;
}

const operations = Object.keys(ROUTES).map((route) => {
  const [method, path] = route.split(' ');
  const { parameters = [], requestBody, responses } = whole.paths[path][method.toLowerCase()];
  const query = parameters.map(follow).filter((parameter) => parameter.in === 'query');
  const operation = {
    query: Object.fromEntries(query.map(({ name, schema }) => [name, cut(schema)])),
    request: bodyOf(requestBody),
    replies: Object.fromEntries(Object.entries(responses).map(([status, reply]) => [status, bodyOf(reply)])),
  };
  return [route, operation];
});
const source = `@octokit/openapi ${JSON.parse(read('package.json')).version}, from github/rest-api-description`;
const description = { source, license: read('LICENSE'), operations: Object.fromEntries(operations), $defs };
writeFileSync(new URL('description.json', import.meta.url), `${JSON.stringify(description)}\n`);
