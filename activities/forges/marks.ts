// A hidden first line says what each of lastword's texts on a forge is, so that none is written twice.

export function marked(kind: string, values: readonly (string | number)[], text: string): string {
  return `<!-- lastword ${[kind, ...values.map(encodeURIComponent)].join(' ')} -->\n${text}`;
}

/** The values of that kind of mark, if the text has one. */
export function markOf(kind: string, text: string): string[] | undefined {
  const [found, ...values] = /^<!-- lastword (.*?) -->/.exec(text)?.[1]?.split(' ') ?? [];
  return found === kind ? values : undefined;
}
