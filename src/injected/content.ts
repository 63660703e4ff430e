export const contentMethods = {};
