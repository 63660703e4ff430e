// Writes docs/tools.md and docs/config.md from the schemas. With --check it writes nothing, and fails if they are stale.
import { importSource } from './import-source.mjs';
import { writePage } from './write-page.mjs';

const { ConfigSchema, INSTRUCTIONS, JAVA_CHECKOUT_KEYS, resolveConfig, selectTools, toJsonSchema } = await importSource(
  'src/tools/catalog.ts',
  'src/tools/selection.ts',
  'src/tools/json-schema.ts',
  'src/core/config.ts',
  'src/hosts/given-config.ts',
);

const code = (text) => `\`${text}\``;
const row = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|').replaceAll('\n', ' ')).join(' | ')} |`;
const table = (head, rows) => [row(head), `|${'---|'.repeat(head.length)}`, ...rows.map(row)].join('\n');

function fieldsOf({ properties = {}, required = [] }) {
  return Object.entries(properties).map(([name, schema]) => [required.includes(name) ? name : `${name}?`, schema]);
}

function typeOf(schema) {
  if (schema.oneOf) return schema.oneOf.map(typeOf).join(' | ');
  if (schema.enum || 'const' in schema)
    return (schema.enum ?? [schema.const]).map((one) => JSON.stringify(one)).join(' | ');
  if (schema.items)
    return /^[^{]*\|/.test(typeOf(schema.items)) ? `(${typeOf(schema.items)})[]` : `${typeOf(schema.items)}[]`;
  const fields = fieldsOf(schema).map(([name, field]) => `${name}: ${typeOf(field)}`);
  return fields.length > 0 ? `{${fields.join(', ')}}` : (schema.type ?? 'any JSON');
}

function describeInput(tool) {
  const fields = fieldsOf(toJsonSchema(tool.input, 'exact'));
  if (fields.length === 0) return ['It takes no input.'];
  const kindsOf = ({ items }) => (items?.oneOf?.every(({ type }) => type === 'object') ? items.oneOf : undefined);
  const rows = fields.map(([name, field]) => [
    code(name),
    kindsOf(field) ? 'a list of the forms below' : code(typeOf(field)),
    field.description ?? '',
  ]);
  const kinds = fields.flatMap(([, field]) => kindsOf(field) ?? []).map(typeOf);
  return [
    table(['Input', 'Type', 'Notes'], rows),
    ...(kinds.length > 0 ? [`\`\`\`ts\n${kinds.join('\n')}\n\`\`\``] : []),
  ];
}

/** A value that several tools share is spelt out once. */
function describeFamily(tools) {
  const firstWith = new Map();
  return tools.flatMap((tool) => {
    const value = typeOf(toJsonSchema(tool.output(), 'value'));
    const earlier = firstWith.get(value);
    if (!earlier) firstWith.set(value, tool.name);
    return [
      `### ${tool.name}`,
      `${tool.description}${tool.effect === 'read' ? ' It changes nothing on the page.' : ''}`,
      ...describeInput(tool),
      `Value: ${earlier ? `as for [${earlier}](#${earlier}).` : code(value)}`,
    ];
  });
}

async function toolsPage() {
  const family = async (toolset) => describeFamily(await selectTools(resolveConfig({ toolset })));
  return [
    '# Tools',
    'Every host serves the same tools. A model reads a short text; a program (DSH code mode, or `structuredContent` over MCP) gets the value. A `?` marks what may be absent. A failure reads `CODE: what happened. What to do next.`; [troubleshooting](troubleshooting.md) has a row for each code.',
    'With the tools, the model is told:',
    `> ${INSTRUCTIONS}`,
    '## Browser tools',
    'These are offered by default. A `ref` or `target` is a ref from a snapshot, such as `e5`, or a CSS selector that matches exactly one element.',
    "A screenshot is always saved to a file. In DSH the image is attached only for a model that takes images and within DSH's size limits; the value then has `attachment`, and otherwise `attachmentNote` with the reason. Over MCP it is attached up to 3.5 MiB and 8,000 px a side.",
    ...(await family('browser')),
    '## dsb tools',
    'These are offered when `toolset` is `dsb` or `both`. Their value is the whole envelope from the service, of which only the fixed fields are typed here; [the dsb page](dsb.md) describes the rest.',
    ...(await family('dsb')),
  ];
}

function configType({ type, value, list, inner, meta }) {
  if (type === 'const') return code(value);
  if (type === 'union') return list.map(configType).join(list[0].type === 'const' ? ', ' : ' or ');
  if (type === 'array') return `list of ${configType(inner)}s`;
  if (type === 'dict') return 'mapping';
  return type === 'number' && meta.min > 1 ? `number, at least ${meta.min}` : type;
}

function configPage() {
  const isEmpty = (value) =>
    value === undefined || value === '' || (value instanceof Object && !Object.keys(value).length);
  const rows = Object.entries(ConfigSchema.dict).map(([key, schema]) => [
    code(key),
    configType(schema),
    isEmpty(schema.meta.default) ? '' : code(schema.meta.default),
    schema.meta.description,
  ]);
  return [
    '# Configuration',
    'Every host takes the same keys, and none is needed. An unknown key is an error that names the nearest known one. `dsh-browser doctor --config FILE` checks a file.',
    '## In DSH',
    "Add a row to the profile's patch, `$DSH_HOME/profiles/<profile>/cordis.patch.yml`, or to a file given with `--patch`:",
    '```yaml\n- id: browser-actors\n  config:\n    headless: false\n    confirmOrigins: [https://bank.example]\n```',
    "What is saved from the [panel's settings](panel.md) lies over that row. A change starts the plugin again, which closes the browser that it launched. With an invalid config DSH still starts: the cause is logged, and `browser_status` is the only tool and returns it.",
    '## On the command line',
    'Every command takes `--config FILE`, in JSON or YAML. A relative path in it is taken from the working directory, which is also the workspace. A server that is started in the root folder uses `workspace` in the data folder instead.',
    '```yaml\nisolated: true\nallowedOrigins: [https://shop.example]\nsecrets:\n  SHOP_PASSWORD: { origins: [https://shop.example], env: SHOP_PASSWORD }\n```',
    '## Keys',
    'Durations are in milliseconds.',
    table(['Key', 'Type', 'Default', 'Meaning'], rows),
    `These keys of dsh-plugin-deepseek-browser-use are accepted and have no effect, since no Java service is fetched or built: ${JAVA_CHECKOUT_KEYS.map(code).join(', ')}.`,
  ];
}

const NOTICE = '<!-- Generated by scripts/docs.mjs. Do not edit: run `npm run docs`. -->';
const pageOf = (blocks) => `${NOTICE}\n${blocks.join('\n\n')}\n`;
writePage('docs/tools.md', pageOf(await toolsPage()));
writePage('docs/config.md', pageOf(configPage()));
