import { z } from 'zod';
import { type Role, replySchemas } from '../../contract/index.js';

/**
 * A role's reply as JSON Schema, with no `$schema`, which Claude Code rejects. `strict` is OpenAI's dialect, in which
 * every key is required, and one is left out by making it null.
 */
export function replyJsonSchema(role: Role, { strict = false } = {}): string {
  const { $schema: _, ...schema } = z.toJSONSchema(replySchemas[role], {
    target: 'draft-7',
    override: ({ jsonSchema }) => {
      // Not every model takes bounds, and the reply is validated here anyway.
      for (const bound of ['minLength', 'minimum', 'maximum']) delete jsonSchema[bound];
      if (strict && jsonSchema.properties) jsonSchema.required = Object.keys(jsonSchema.properties);
    },
  });
  return JSON.stringify(schema);
}
