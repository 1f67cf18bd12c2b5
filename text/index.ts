export * from './account.js';
export * from './escaping.js';
export * from './issues.js';
export * from './recipe.js';
export * from './shortening.js';
export * from './wording.js';
export * from './words.js';
