/** One section of a prompt, by how its heading begins. Empty if there is none. */
export const sectionOf = (prompt, heading) =>
  prompt.split(/^(?=# )/m).find((section) => section.startsWith(`# ${heading}`)) ?? '';

export const timesIn = (prompt, text) => prompt.split(text).length - 1;
