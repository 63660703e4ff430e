import { createContext, useContext } from 'react';
import type { en } from './en.ts';

export const NAMESPACE = 'dsh-browser-actors';

export type TextKey = keyof typeof en;
export type Translate = (key: TextKey, values?: Record<string, string | number>) => string;

export const TextContext = createContext<Translate>((key) => key);
export const useText = (): Translate => useContext(TextContext);
