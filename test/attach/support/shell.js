// A stand-in for DSH Desktop's page: its module loader, the sidebar's service and the sidebar's markup.
import * as React from 'react';
import * as jsxRuntime from 'react/jsx-runtime';
import * as ReactDom from 'react-dom';
import * as ReactDomClient from 'react-dom/client';

const make = (tag, attributes, parent) => {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return parent.appendChild(element);
};

const chat = make('textarea', { id: 'chat' }, document.body);
const sessions = new Map();
const listeners = new Set();
let mounted = 'main';
let expanded = true;

function sessionOf(id) {
  if (!sessions.has(id)) {
    const panel = make('div', { 'data-sidebar-right-session': id }, document.body);
    panel.style.cssText = 'position: fixed; top: 0; right: 0; width: 400px';
    sessions.set(id, { panel, tabs: new Map(), made: 0, active: undefined });
  }
  return sessions.get(id);
}

function draw() {
  for (const [id, { panel, tabs, active }] of sessions) {
    panel.hidden = id !== mounted;
    panel.style.transform = expanded ? '' : 'translateX(101%)';
    for (const [tabId, body] of tabs) body.hidden = tabId !== active;
  }
}

function closeIn(sessionId, tabId) {
  const session = sessionOf(sessionId);
  session.tabs.get(tabId)?.remove();
  session.tabs.delete(tabId);
  if (session.active === tabId) session.active = [...session.tabs.keys()].at(-1);
  draw();
}

const sidebarRight = {
  mounted: {
    getSnapshot: () => mounted,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  },
  openTab(_kind, { params: { url } }) {
    const session = sessionOf(mounted);
    const tabId = `tab${++session.made}`;
    const lease = crypto.randomUUID();
    const body = make('div', { 'data-sidebar-right-tab': tabId }, session.panel);
    make('input', { value: url, style: 'width: 360px' }, body);
    const marks = { 'data-sidebar-browser-frame': 'webview', name: lease, src: `about:blank#${lease}` };
    const guest = make(
      'controlledframe',
      { ...marks, style: 'display: inline-flex; width: 400px; height: 300px' },
      body,
    );
    guest.addEventListener('loadstop', () => guest.setAttribute('src', url), { once: true });
    guest.addEventListener('newwindow', (event) => {
      event.preventDefault();
      const asked = event.newWindow ?? event;
      asked.window.discard();
      sidebarRight.openTab('browser', { params: { url: asked.targetUrl } });
    });
    // Electron's runs in the page's own world. This element's does not, but a script element does.
    guest.executeJavaScript = (code) =>
      guest.executeScript({
        code: `document.documentElement.appendChild(Object.assign(document.createElement('script'), { text: ${JSON.stringify(code)} })).remove()`,
      });
    session.tabs.set(tabId, body);
    session.active = tabId;
    expanded = true;
    draw();
  },
  close: (tabId) => closeIn(mounted, tabId),
  closeIn,
  focus(tabId) {
    if (sessionOf(mounted).tabs.has(tabId)) sessionOf(mounted).active = tabId;
    draw();
  },
  active: () => sessionOf(mounted).active && { id: sessionOf(mounted).active },
  isExpanded: () => expanded,
  toggleExpanded() {
    expanded = !expanded;
    document.activeElement.blur();
    draw();
  },
  tabsIn: (sessionId) => [...sessionOf(sessionId).tabs.keys()].map((id) => ({ id })),
};

const shown = [];
const uiWorkspace = {
  openSession(id) {
    mounted = id;
    shown.push(id);
    draw();
    for (const listener of listeners) listener();
  },
};

const services = { sidebarRight, uiWorkspace };
const texts = {};
const translator = (namespace) => (key) => texts[namespace]?.[key] ?? key;
let disposers = [];
const ctx = {
  get: (name) => services[name],
  inject: (names, apply) => names.every((name) => services[name]) && apply(ctx),
  effect: (start) => disposers.push(start()),
  locale: {
    register(namespace, { en }) {
      texts[namespace] = en;
      return () => {};
    },
    bind: translator,
  },
  slots: {
    inject: (slot, mount) => (slot === 'shell.overlay' ? mount() : () => {}),
    register({ id, locale }, component) {
      if (!id?.endsWith(':shared')) return () => {};
      const root = ReactDomClient.createRoot(make('div', {}, document.body));
      root.render(React.createElement(component, { t: translator(locale) }));
      return () => root.unmount();
    },
  },
};

// An isolated app can only GET from its own origin, so the body travels in the address. The server turns it back.
const get = window.fetch;
window.fetch = (url, { body, signal }) => get(`${url}?${new URLSearchParams({ body, n: Math.random() })}`, { signal });

const modules = {
  react: React,
  'react/jsx-runtime': jsxRuntime,
  'react-dom': ReactDom,
  'react-dom/client': ReactDomClient,
};
let plugin;
Object.assign(window, {
  dshDesktop: {},
  __ModuleLoader__: {
    load({ factory }) {
      plugin = factory((name) => modules[name]);
      plugin.apply(ctx);
    },
  },
  shell: {
    ...services,
    chat,
    shown,
    loadPlugin: () => plugin.apply(ctx),
    unloadPlugin() {
      for (const dispose of disposers) dispose();
      disposers = [];
    },
    reset() {
      for (const { panel } of sessions.values()) panel.remove();
      sessions.clear();
      expanded = true;
      uiWorkspace.openSession('main');
      shown.length = 0;
      chat.value = '';
      chat.focus();
    },
  },
});
