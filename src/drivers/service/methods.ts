// What the protocol's methods do, as far as a client must know.
import type { JsonObject } from '../../core/json.ts';
import { objectOf, objectsOf } from './envelope.ts';

const words = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

export const MAX_BATCH_STEPS = 200;

/** These manage tasks, jobs or the service itself, and so have tools of their own or none. */
export const MANAGING = words(`start close shutdown cleanup get_config list_tasks list_jobs get_job cancel_job
  run_recipe commands`);

const READS = words(`get_url get_title get_browser_state list_frames get_element_text get_element_html
  get_element_value get_element_attribute get_element_count is_visible is_enabled is_checked extract_structured_data
  extract_markdown find_text get_form_state get_page_snapshot diff_dom_text get_interactive_map get_element_box
  get_element_listeners list_tables get_dropdown_options get_tabs wait wait_for_element wait_for_text wait_for_url
  wait_for_load wait_for_idle wait_for_stable wait_for_count screenshot get_element_screenshot pdf download_image
  ocr_image get_dialog get_js_dialog get_console_logs get_modals get_requests wait_for_response get_response_body
  get_cookies get_local_storage get_human_input list_methods list_recipes`);

/** Any script may act, so a read that carries one is no read. Neither is a method that is not known here. */
export function isRead(method: string, params: JsonObject = {}): boolean {
  return READS.has(method) && !params.expect;
}

/** How long the command itself asks to wait. */
export function waitAskedMs({ seconds, timeoutSeconds, timeoutMs }: JsonObject): number {
  const ms = Number(seconds ?? timeoutSeconds) * 1000 || Number(timeoutMs) || 0;
  return Math.max(0, Math.ceil(ms));
}

export interface BatchStep {
  method: string;
  params: JsonObject;
  expect?: JsonObject;
}

export function toWireSteps(steps: BatchStep[]): JsonObject[] {
  return steps.map(({ method, params, expect }) => ({ [method]: params, ...(expect && { expect }) }));
}

/** A step that names no method, or several, gets an empty one. */
export function fromWireSteps({ commands }: JsonObject): BatchStep[] {
  return objectsOf(commands).map(({ expect, ...named }) => {
    const [method = '', another] = Object.keys(named);
    return {
      method: another ? '' : method,
      params: objectOf(named[method]),
      expect: expect ? objectOf(expect) : undefined,
    };
  });
}
