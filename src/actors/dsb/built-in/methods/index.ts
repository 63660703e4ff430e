import { type Method, method, text } from '../method.ts';
import { captureMethods } from './capture.ts';
import { clickMethods } from './clicks.ts';
import { contentMethods } from './content.ts';
import { deviceMethods } from './devices.ts';
import { elementMethods } from './elements.ts';
import { fieldMethods } from './fields.ts';
import { logMethods } from './logs.ts';
import { networkMethods } from './network.ts';
import { settingMethods } from './settings.ts';
import { stateMethods } from './state.ts';
import { tabMethods } from './tabs.ts';
import { waitMethods } from './waits.ts';

/** The methods that work on a task. The service itself has those that manage tasks and jobs. */
export const METHODS: ReadonlyMap<string, Method> = new Map(
  Object.entries({
    ...tabMethods,
    ...stateMethods,
    ...elementMethods,
    ...contentMethods,
    ...clickMethods,
    ...fieldMethods,
    ...deviceMethods,
    ...waitMethods,
    ...captureMethods,
    ...logMethods,
    ...networkMethods,
    ...settingMethods,
    list_methods: method({ filter: text.default('') }, ({ filter }) => {
      const methods = METHOD_NAMES.filter((name) => name.includes(filter.toLowerCase()));
      return { count: methods.length, methods };
    }),
  }),
);

const SERVICE_METHODS = [
  'start',
  'close',
  'commands',
  'get_job',
  'cancel_job',
  'list_jobs',
  'list_tasks',
  'get_config',
];

export const METHOD_NAMES: string[] = [...METHODS.keys(), ...SERVICE_METHODS].sort();

const lacking = (names: string, instead: string): [string, string][] => names.split(' ').map((name) => [name, instead]);

/** Methods of the protocol that are left out, each with what to do instead. */
export const UNSUPPORTED: ReadonlyMap<string, string> = new Map([
  ...lacking('ocr_image', 'Take a screenshot and view it.'),
  ...lacking('list_recipes run_recipe', 'Send the steps as a batch.'),
  ...lacking('get_element_listeners', 'An element with a click listener already has an index.'),
  ...lacking('get_modals close_modal', 'A modal and its buttons are in the state.'),
  ...lacking('set_credentials', 'Ask the person to sign in.'),
  ...lacking('request_human_input ask_user submit_human_input get_human_input', 'Ask the person in the conversation.'),
  ...lacking('shutdown cleanup', 'Close your own task. The service ends with its process.'),
]);
