import { isInside } from '../paths.js';

// What a run sees of the machine's files, in the one form that every kind of sandbox is made from.

export type Access = 'write' | 'read' | Hiding;
/** Why a path is out of sight. A `temporary` one is replaced by an empty folder that can be written. */
type Hiding = 'temporary' | 'credential' | 'settings' | 'socket' | 'working tree' | 'state';

export interface Rule {
  /** It exists, and has no link in it. */
  path: string;
  isFolder: boolean;
  access: Access;
}

export interface View {
  /** Outermost first, starting with `/`. The innermost rule around a path is the one that counts. */
  rules: Rule[];
  /** Links that lead to something visible, from a place that is not. */
  links: { path: string; target: string }[];
}

export const isVisible = (access: Access): boolean => access === 'read' || access === 'write';

/** A folder that looks empty, and takes no write. */
export const isEmptied = ({ access, isFolder }: Rule): boolean =>
  isFolder && !isVisible(access) && access !== 'temporary';

export function ruleFor(rules: Rule[], path: string): Rule {
  return rules.findLast((rule) => isInside(path, rule.path)) ?? { path: '/', isFolder: true, access: 'read' };
}
