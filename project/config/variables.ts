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

  /** For a secret that must not stand in the file. */
  expandSecret(field: string, text: string): string {
    if (!/^\$\{\w+\}$/.test(text))
      this.problems.push(`${field}: must be a variable, as in "\${NAME}", since agents can read this file`);
    return this.expand(field, text);
  }
}
