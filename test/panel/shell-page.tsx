// A stand-in for the page of DSH 0.2, which cannot be installed here: its module loader, slots and right sidebar.
import * as React from 'react';
import * as jsxRuntime from 'react/jsx-runtime';
import { createRoot } from 'react-dom/client';

const query = new URLSearchParams(location.search);
const SLOTS = ['conversation.session.header.utilities', 'shell.overlay', 'plugins.bundle.config'];
const occupants = new Map();
const texts = {};
const tabs = new Map();
const root = createRoot(document.querySelector('#root'));
let openTab;

const bind = (namespace) => (key, values) =>
  texts[namespace][query.get('lang') ?? 'en'][key].replace(/\{(\w+)\}/g, (_, name) => values[name]);

function Slot({ name, slotKey }) {
  const { options, Content } = occupants.get(name) ?? {};
  if (!Content || (slotKey && options.key !== slotKey)) return null;
  return <Content sessionId={query.get('session')} t={bind(options.locale)} />;
}

function render() {
  root.render(
    <>
      <main>
        <textarea aria-label="Message" />
        {SLOTS.map((name) => (
          <Slot key={name} name={name} />
        ))}
      </main>
      <aside>{openTab && <Slot name="sidebar.right.pane.tab" slotKey={openTab.id} />}</aside>
    </>,
  );
}

const services = {
  sidebarRightTabs: { register: (tab) => void tabs.set(tab.kind, tab) },
  sidebarRight: {
    openTab(kind) {
      openTab = tabs.get(kind);
      render();
    },
  },
};

const ctx = {
  effect: (start) => start(),
  get: (name) => services[name],
  inject: (names, apply) => names.every((name) => services[name]) && apply(ctx),
  locale: { bind, register: (namespace, dictionaries) => void Object.assign(texts, { [namespace]: dictionaries }) },
  slots: {
    inject: (_name, mount) => mount(),
    register(options, Content) {
      occupants.set(options.name, { options, Content });
      render();
      return () => occupants.delete(options.name);
    },
  },
};

const modules = { react: React, 'react/jsx-runtime': jsxRuntime };
window.__ModuleLoader__ = { load: ({ factory }) => factory((name) => modules[name]).apply(ctx) };
