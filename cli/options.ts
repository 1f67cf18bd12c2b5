/** What every command takes. */
export interface CommonOptions {
  config?: string;
  as?: string;
  json?: boolean;
}

export type Action<Options = unknown> = (options: Options & CommonOptions, ...args: string[]) => Promise<void>;
