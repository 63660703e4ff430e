// Kinds of host. Each host given here has been through the URL parser, which gives an IP address one spelling.
import { BlockList, isIP } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';

const METADATA_IPV4 = [
  '169.254.169.254',
  '169.254.170.2',
  '169.254.170.23',
  '169.254.0.23',
  '100.100.100.200',
  '100.96.0.96',
  '168.63.129.16',
  '192.0.0.192',
];
const METADATA_NAMES = [
  'metadata',
  'metadata.google.internal',
  'metadata.goog',
  'metadata.tencentyun.com',
  'instance-data',
  'instance-data.ec2.internal',
];

/** The IPv6 forms that carry an IPv4 address in their last 32 bits: mapped, compatible and NAT64. */
const CARRIERS = ['::ffff:', '::', '64:ff9b::'];

function blockList(ipv4: [string, number][], ipv6: [string, number][]): (host: string) => boolean {
  const list = new BlockList();
  for (const [address, bits] of ipv6) list.addSubnet(address, bits, 'ipv6');
  for (const [address, bits] of ipv4) {
    list.addSubnet(address, bits, 'ipv4');
    for (const carrier of CARRIERS) list.addSubnet(carrier + address, 96 + bits, 'ipv6');
  }
  return (host) => {
    const address = host.replace(/^\[|\]$/g, '');
    const family = isIP(address);
    return family !== 0 && list.check(address, family === 4 ? 'ipv4' : 'ipv6');
  };
}

const isLinkLocalAddress = blockList(
  [['169.254.0.0', 16], ...METADATA_IPV4.map((address): [string, number] => [address, 32])],
  [
    ['fe80::', 10],
    ['fd00:ec2::', 32],
    ['fd20:ce::254', 128],
  ],
);
const isLoopbackAddress = blockList(
  [
    ['127.0.0.0', 8],
    ['0.0.0.0', 32],
  ],
  [['::1', 128]],
);

/** For the browser's own matching, which knows no subnets. */
export const METADATA_HOSTS = [...METADATA_IPV4, ...METADATA_NAMES];

export function isLinkLocal(host: string): boolean {
  return METADATA_NAMES.includes(host) || isLinkLocalAddress(host);
}

/** The names and addresses that this machine goes by. */
export function ownHosts(): string[] {
  const name = hostname().toLowerCase();
  const addresses = Object.values(networkInterfaces())
    .flatMap((entries) => entries ?? [])
    .map(({ address, family }) => (family === 'IPv6' ? `[${address}]` : address));
  return ['localhost', 'localhost.localdomain', 'ip6-localhost', name, `${name}.local`, ...addresses];
}

export function isThisMachine(host: string): boolean {
  return host.endsWith('.localhost') || isLoopbackAddress(host) || ownHosts().includes(host);
}
