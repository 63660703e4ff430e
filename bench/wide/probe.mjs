// The controls that every wide page carries in its hardest place, and the script that records what reached them.

export const PROBE = `<section id="probe" aria-label="Probe"><h2>Bench probe</h2>
<p><button id="probe-button">Probe button</button> <span id="probe-count">Pressed 0 times</span></p>
<p><input id="probe-name" aria-label="Probe name"> <input id="probe-box" type="checkbox" aria-label="Probe box">
<select id="probe-size" aria-label="Probe size"><option>Small</option><option>Large</option></select>
<input id="probe-file" type="file" aria-label="Probe file"></p>
<p><button id="probe-ask">Probe ask</button> <button id="probe-source">Probe source</button>
<button id="probe-target">Probe target</button></p>
<table><caption>Probe table</caption><tr><th>Part</th><th>Stock</th></tr><tr><td>Probe cell</td><td>7</td></tr></table>
</section>`;

/**
 * Runs in the page. The benchmark asks the page what happened over a WebSocket of its own, so that no check depends
 * on the product or shows up among the requests that an action waits for.
 */
function openLine(name) {
  addEventListener('pageshow', () => {
    const visit = new URLSearchParams(location.search).get('v');
    const socket = new WebSocket(`ws://${location.host}/${visit}/${name}`);
    socket.onmessage = async ({ data }) => {
      const answer = await (async () => ({ value: await new Function(`return (${data})`)() }))().catch((error) => ({
        error: error.message,
      }));
      socket.send(JSON.stringify(answer));
    };
    addEventListener('pagehide', () => socket.close(), { once: true });
  });
}

/** Runs in the page. Only trusted events are kept, so a synthetic click does not pass. */
function watchProbe(root) {
  window.seen = [];
  window.part = (name) => root.querySelector(`#probe-${name}`);
  for (const type of ['click', 'dblclick', 'mouseover', 'mousedown', 'mouseup', 'keydown', 'input']) {
    root.addEventListener(type, ({ isTrusted, target }) => {
      if (isTrusted) window.seen.push(`${type} ${target.id.replace('probe-', '')}`);
    });
  }
  let presses = 0;
  window.part('button').onclick = () => {
    window.part('count').textContent = `Pressed ${++presses} times`;
  };
  window.part('ask').onclick = () => window.seen.push(`answer ${confirm('Go on?')}`);
}

/** Every document at the top has the line `top`; the one that holds the probe has the line `probe`. */
export const script = (...lines) =>
  `<script>window.watchProbe = ${watchProbe}; for (const name of ${JSON.stringify(lines)}) (${openLine})(name);</script>`;
