// The parts of DSH's client that this plugin uses. It ships no types for them.
import type { ComponentType } from 'react';

export type Dispose = () => void;

export interface SlotOptions {
  name: string;
  id?: string;
  key?: string;
  order?: number;
  priority?: number;
  label?(): string;
  locale?: string;
}

export interface ClientContext {
  slots: {
    /** Runs `mount` once the slot exists. A slot that this DSH lacks just never does. */
    inject(slot: string, mount: () => Dispose): Dispose;
    register<Props>(options: SlotOptions, component: ComponentType<Props>): Dispose;
  };
  locale: {
    register(namespace: string, texts: Record<'en' | 'zh', Record<string, string>>): Dispose;
    bind(namespace: string): (key: string, values?: Record<string, string | number>) => string;
  };
  /** A service that this DSH may lack. */
  get<Service>(name: string): Service | undefined;
  /** Runs `apply` while all of these services exist. */
  inject(services: string[], apply: (ctx: ClientContext) => void): unknown;
  effect(start: () => Dispose): unknown;
}
