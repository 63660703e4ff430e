export const dsbMethods = {};
