/** A refusal by the plugin's host half, or by DSH before it. */
export class ApiError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export const routeUrl = (route: string): URL => new URL(`dsh-browser-actors/${route}`, document.baseURI);

/** Posts JSON to one of the plugin's routes, and resolves once a successful reply has begun. */
export async function request(route: string, body: object, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(routeUrl(route), {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
    signal,
  });
  if (response.ok) return response;
  const { code = 'HTTP', message = `HTTP ${response.status}` } = await response.json().catch(() => ({}));
  throw new ApiError(code, message);
}

export async function post<Reply>(route: string, body: object = {}, signal?: AbortSignal): Promise<Reply> {
  return (await request(route, body, signal)).json();
}
