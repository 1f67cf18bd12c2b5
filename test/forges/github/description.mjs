import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';

const { operations, $defs } = JSON.parse(readFileSync(new URL('description.json', import.meta.url), 'utf8'));
const ajv = addFormats(new Ajv({ strict: false, logger: false, inlineRefs: false })).addSchema({
  $id: 'github',
  $defs,
});

const follow = (schema) => (schema.$ref ? follow($defs[schema.$ref.split('/').at(-1)]) : schema);

function validate(what, schema, value) {
  if (!ajv.validate(schema, value)) throw new Error(`${what}: ${ajv.errorsText(ajv.errors.slice(0, 5))}`);
}

const PLACEHOLDERS = { 'date-time': '2020-01-01T00:00:00Z', email: 'nobody@example.com', uri: 'https://example.com/' };

/** The value with the required fields that it lacks. Unlike a validator, it refuses a field that the schema does not name. */
function complete(given, value) {
  const { allOf = [], ...own } = follow(given);
  const parts = [own, ...allOf.map(follow)];
  const fields = parts.flatMap((part) => Object.entries(part.properties ?? {}));
  const schema = Object.assign({}, ...parts, fields.length > 0 && { properties: Object.fromEntries(fields) });
  const choices = schema.anyOf ?? schema.oneOf;
  if (value === null) return null;
  if (choices && !schema.properties) {
    const errors = [];
    for (const choice of choices) {
      if (choice.type === 'null' && value === undefined) return null;
      try {
        if (choice.type !== 'null') return complete(choice, value);
      } catch (error) {
        errors.push(error.message);
      }
    }
    throw new Error(errors.join(', and '));
  }
  if (schema.type === 'array') return (value ?? []).map((item) => complete(schema.items, item));
  if (schema.properties && typeof (value ?? {}) === 'object') {
    const names = [...new Set([...(schema.required ?? []), ...Object.keys(value ?? {})])];
    const field = (name) => {
      if (!schema.properties[name]) throw new Error(`there is no field "${name}"`);
      return [name, complete(schema.properties[name], value?.[name])];
    };
    return Object.fromEntries(names.map(field));
  }
  const blank = { string: PLACEHOLDERS[schema.format] ?? '', integer: 0, number: 0, boolean: false, object: {} };
  return value ?? schema.enum?.[0] ?? blank[schema.type];
}

/** Throws if GitHub's description does not allow the request. */
export function checkRequest(route, query, body) {
  const operation = operations[route];
  for (const [name, text] of Object.entries(query)) {
    const schema = operation.query[name];
    if (!schema) throw new Error(`${route} has no parameter "${name}"`);
    validate(`${route} ${name}`, schema, schema.type === 'integer' ? Number(text) : text);
  }
  if (!operation.request) return;
  validate(`the request of ${route}`, operation.request, body);
  complete(operation.request, body);
}

/** The whole reply, which the description must allow. */
export function completeReply(route, status, body) {
  const schema = operations[route].replies[status];
  if (schema === undefined) throw new Error(`${route} never answers ${status}`);
  if (!schema) return body;
  const whole = complete(schema, body);
  validate(`the reply ${status} to ${route}`, schema, whole);
  return whole;
}
