// Steps as drivers take them: validated, with refs, keys and URLs in their clean form.

/** `e5` in the main document; `f2e5` in a frame. */
export type RefTarget = { ref: string };

export type SelectorTarget = {
  /** CSS, `text=` or `xpath=`. It must match exactly one element unless `nth` picks one. */
  selector: string;
  nth?: number;
  /** A CDP frame id. Without it the main document is searched, then the frames. */
  frameId?: string;
};

export type Target = RefTarget | SelectorTarget;

export type Modifier = 'Alt' | 'Control' | 'Meta' | 'Shift';

/** `key` is a `KeyboardEvent.key` value. */
export type Chord = { key: string; modifiers: Modifier[] };

export type MouseButton = 'left' | 'right' | 'middle';

export type Step =
  | {
      action: 'click';
      target: Target | { x: number; y: number };
      button?: MouseButton;
      double?: boolean;
      modifiers?: Modifier[];
    }
  | { action: 'fill'; target: Target; value: { text: string } | { secret: string }; submit?: boolean }
  | { action: 'type'; target?: Target; text: string }
  | {
      action: 'press';
      target?: Target;
      chord: Chord /** Set by the driver for the Enter of a fill that submits. */;
      inFilledField?: boolean;
    }
  | { action: 'check'; target: Target; checked: boolean }
  | { action: 'hover'; target: Target }
  | { action: 'drag'; target: Target; to: Target }
  | { action: 'scroll'; target?: Target; dy: number; dx?: number }
  | { action: 'upload'; target: Target /** Real paths, already checked. */; paths: string[] }
  | { action: 'navigate'; to: { url: string } | 'reload' | 'back' | 'forward' }
  | { action: 'dialog'; accept: boolean; text?: string }
  | { action: 'wait'; until: { text: string } | { gone: string } | { url: string }; timeoutMs: number }
  | { action: 'emulate'; width?: number; height?: number; colorScheme?: 'light' | 'dark'; offline?: boolean };

export type StepOf<Action extends Step['action']> = Extract<Step, { action: Action }>;
