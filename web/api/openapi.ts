import { createRequire } from 'node:module';
import { z } from 'zod';
import type { Page, Stats } from '../../client/index.js';
import {
  decisionSchemas,
  holdSchema,
  receiptSchema,
  taskEventSchema,
  taskIdSchema,
  taskInputSchema,
  taskStateSchema,
  usageSchema,
} from '../../contract/index.js';
import * as shapes from './shapes.js';

const summarySchema = taskStateSchema
  .pick({
    id: true,
    status: true,
    phase: true,
    round: true,
    usage: true,
    startedAt: true,
    endedAt: true,
    waitedMs: true,
  })
  .extend({ title: z.string(), rounds: z.int(), hold: holdSchema.nullable() });
const counts = z.record(z.string(), z.int());

const SCHEMAS = {
  Error: shapes.errorSchema,
  SignedOut: shapes.signedOutSchema,
  Me: shapes.meSchema,
  Page: z.object({ tasks: z.array(summarySchema), next: z.string().nullable() }) satisfies z.ZodType<Page>,
  Stats: z.object({
    tasks: z.int(),
    outcomes: counts,
    rounds: counts,
    approvedInPhase: counts,
    usage: usageSchema,
    medianDurationMs: z.number().nullable(),
    waitedMs: z.number(),
    hint: z.string().nullable(),
  }) satisfies z.ZodType<Stats>,
  Started: z.object({ id: z.string(), branch: z.string() }),
  State: taskStateSchema,
  Event: taskEventSchema,
  Events: z.object({ events: z.array(taskEventSchema) }),
  View: shapes.viewSchema,
  Progress: shapes.progressSchema,
  Receipt: receiptSchema,
  Diff: shapes.diffSchema,
  Logs: shapes.logsSchema,
  LogText: shapes.logTextSchema,
};
type Name = keyof typeof SCHEMAS;

function jsonSchema(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest;
}

const answer = (description: string, name: Name): object => ({
  description,
  content: { 'application/json': { schema: { $ref: `#/components/schemas/${name}` } } },
});

interface Operation {
  method: 'get' | 'post';
  path: string;
  operationId: string;
  summary: string;
  responses: Record<number, object>;
  query?: z.ZodObject;
  body?: z.ZodType;
}

function get(path: string, operationId: string, summary: string, name: Name, query?: z.ZodObject): Operation {
  return { method: 'get', path, operationId, summary, query, responses: { 200: answer(summary, name) } };
}

const OPERATIONS: Operation[] = [
  get('/me', 'me', 'Who is signed in', 'Me'),
  get('/inbox', 'inbox', 'What waits for whoever is signed in, oldest first', 'Page', shapes.pagingQuery),
  get('/tasks', 'list', 'The tasks, open ones first', 'Page', shapes.listQuery),
  get('/stats', 'stats', 'Outcomes, rounds, time and cost', 'Stats', shapes.filterQuery),
  {
    method: 'post',
    path: '/tasks',
    operationId: 'start',
    summary: 'Start a task. The same id and input give the same task. Only admins may give a policy',
    body: taskInputSchema.omit({ createdByUserId: true }).extend({ id: taskIdSchema.optional() }),
    responses: { 201: answer('Started', 'Started') },
  },
  get('/tasks/{id}', 'state', "A task's state", 'State'),
  get('/tasks/{id}/events', 'events', "A task's events so far", 'Events', shapes.eventsQuery),
  {
    ...get('/tasks/{id}/live', 'live', 'Follow a task', 'Event', shapes.eventsQuery),
    responses: {
      200: {
        description:
          'Server-sent events: "event" (an Event, with its seq as the id), "view" (a View) and "progress" (a Progress)',
        content: { 'text/event-stream': { schema: { type: 'string' } } },
      },
    },
  },
  get('/tasks/{id}/diff', 'diff', "The change between two of a task's commits", 'Diff', shapes.diffQuery),
  get('/tasks/{id}/logs', 'logs', 'The logs that this host has, oldest first', 'Logs'),
  get('/tasks/{id}/logs/{name}', 'log', 'Up to 256 KB of a log', 'LogText', shapes.logQuery),
  ...Object.entries<z.ZodObject>(decisionSchemas).map(
    ([signal, schema]): Operation => ({
      method: 'post',
      path: `/tasks/{id}/${signal}`,
      operationId: signal,
      summary: `Send ${signal}, as whoever is signed in`,
      body: schema
        .omit({ by: true })
        .extend({ commit: shapes.commitSchema.describe('The commit that the sender saw') }),
      responses: {
        200: answer('Accepted', 'Receipt'),
        202: answer('Delivered, and not yet judged by a worker', 'Receipt'),
        409: answer('Refused, with the reason', 'Receipt'),
      },
    }),
  ),
];

function describe({ method: _, path, query, body, responses, ...operation }: Operation): object {
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const inQuery = Object.entries((query && jsonSchema(query).properties) ?? {}).map(([name, schema]) => ({
    name,
    in: 'query',
    schema,
  }));
  return {
    ...operation,
    parameters: [...inPath, ...inQuery],
    requestBody: body && { required: true, content: { 'application/json': { schema: jsonSchema(body) } } },
    responses: { ...responses, 401: answer('Not signed in', 'SignedOut'), default: answer('What went wrong', 'Error') },
  };
}

function describeAll(): object {
  const paths: Record<string, object> = {};
  for (const operation of OPERATIONS) {
    const path = `/api${operation.path}`;
    paths[path] = { ...paths[path], [operation.method]: describe(operation) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'lastword', version: createRequire(import.meta.url)('lastword/package.json').version },
    security: [{ bearer: [] }],
    paths,
    components: {
      schemas: Object.fromEntries(Object.entries(SCHEMAS).map(([name, schema]) => [name, jsonSchema(schema)])),
      securitySchemes: {
        bearer: { type: 'http', scheme: 'bearer', description: "One of web.tokens, or the embedded server's key" },
      },
    },
  };
}

let described: object | undefined;

export function openApi(basePath: string): object {
  described ??= describeAll();
  return { ...described, servers: [{ url: basePath || '/' }] };
}
