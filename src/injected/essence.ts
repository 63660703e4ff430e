/** The letters and digits of a text, in lower case. */
export const essence = (text: string): string => text.replace(/[^\p{L}\p{M}\p{N}]/gu, '').toLowerCase();
