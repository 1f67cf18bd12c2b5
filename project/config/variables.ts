import { secretsInFilled } from '../../host/secrets/variables.js';

/** Fills in `${NAME}`, remembering the secrets that it filled in, and what it could not. */
export class Variables {
  readonly secrets: string[] = [];

  constructor(readonly problems: string[]) {}

  expand(field: string, text: string, passedAs?: string): string {
    return text.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      const value = process.env[name]?.trim();
      if (value) this.secrets.push(...secretsInFilled(passedAs ? [name, passedAs] : [name], value));
      else this.problems.push(`${field}: the variable ${name} is not set in the worker's environment`);
      return value ?? '';
    });
  }
}
