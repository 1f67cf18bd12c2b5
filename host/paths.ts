/** Whether `path` is `folder`, or inside it. Only the root may end in a slash. */
export const isInside = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder === '/' ? '/' : `${folder}/`);
