export const MAX_DOCUMENTS = 500_000;
export const MAX_DOCUMENT_LENGTH = 32 * 1024 * 1024;
/** Keys, values and punctuation marks in one document. */
export const MAX_TOKENS = 4_000_000;
/** Maps and lists inside each other, through aliases too. Whatever walks a value may therefore recurse. */
export const MAX_DEPTH = 500;
/** What the aliases of one file may stand for in all, beyond the file's own size. */
export const MAX_ALIASED_VALUES = 1_000_000;
export const MAX_ALIASED_TEXT = 64 * 1024 * 1024;
