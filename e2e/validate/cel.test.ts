// Each of CEL's functions, beside the API server. A rule that is always broken shows a value in its message.
import type { OpenApiSchema } from "@trimtab/crd/input";
import { beforeAll, expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { compare, compareAll, crdWith, manifestOf } from "./server.ts";
import { TEXTS } from "./texts.ts";

const lines = (text: string) => text.trim().split(/\s*(?:\n|;;)\s*/);

// The value of each is compared, for every text.
const PROBES = lines(String.raw`
  size(self) ;; size(bytes(self)) ;; self.trim() ;; self.lowerAscii() ;; self.upperAscii() ;; strings.quote(self)
  self.charAt(1) ;; self.substring(1) ;; self.substring(1, 2) ;; self.split('.') ;; self.split('', 2) ;; self.split(':', 3)
  self.indexOf('a') ;; self.indexOf('1', 2) ;; self.indexOf('', 2) ;; self.lastIndexOf('1') ;; self.lastIndexOf('1', 2) ;; self.lastIndexOf('')
  self.replace('a', '$&') ;; self.replace('', '-', 2) ;; self.replace('1', '', 1) ;; self.contains('.') ;; self < 'a'
  self.startsWith('1') ;; self.endsWith('1') ;; self.matches(r'^\pL+$') ;; self.find('[0-9]+') ;; self.findAll('[0-9]*') ;; self.findAll('.', 2)
  int(self) ;; uint(self) ;; string(double(self)) ;; bool(self) ;; string(duration(self)) ;; string(timestamp(self)) ;; int(timestamp(self))
  isURL(self) ;; url(self).getScheme() ;; url(self).getHost() ;; url(self).getHostname() ;; url(self).getPort() ;; url(self).getEscapedPath() ;; url(self).getQuery()
  isIP(self) ;; string(ip(self)) ;; ip.isCanonical(self) ;; ip(self).family() ;; ip(self).isUnspecified() ;; ip(self).isLoopback()
  ip(self).isLinkLocalMulticast() ;; ip(self).isLinkLocalUnicast() ;; ip(self).isGlobalUnicast()
  isCIDR(self) ;; string(cidr(self).masked()) ;; string(cidr(self).ip()) ;; cidr(self).prefixLength() ;; cidr(self) == cidr(self).masked()
  cidr('192.0.2.0/24').containsIP(self) ;; cidr('2001:db8::/32').containsIP(ip(self)) ;; cidr('192.0.2.0/24').containsCIDR(self) ;; cidr('192.0.2.0/25').containsCIDR(cidr(self))
  isQuantity(self) ;; quantity(self).isInteger() ;; quantity(self).asInteger() ;; sign(quantity(self)) ;; quantity(self).asApproximateFloat() > 1.2
  quantity(self).compareTo(quantity('1')) ;; quantity(self).add(1).isGreaterThan(quantity('2')) ;; quantity(self).sub(quantity('1k')).isLessThan(quantity('1'))
  quantity(self).add(quantity('1')).sub(2).asInteger() ;; quantity(self) == quantity('1')
  isSemver(self) ;; isSemver(self, true) ;; semver(self).major() ;; semver(self, true).minor() ;; semver(self).patch() ;; semver(self, true).compareTo(semver('1.2.3-rc.2'))
  semver(self).isLessThan(semver('1.2.3')) ;; semver(self).isGreaterThan(semver('1.2.3')) ;; semver(self) == semver('1.2.3-rc.1')
  format.dns1123Label().validate(self).hasValue() ;; format.dns1123Subdomain().validate(self).hasValue() ;; format.dns1035Label().validate(self).hasValue()
  format.dns1123LabelPrefix().validate(self).hasValue() ;; format.dns1123SubdomainPrefix().validate(self).hasValue() ;; format.dns1035LabelPrefix().validate(self).hasValue()
  format.qualifiedName().validate(self).hasValue() ;; format.labelValue().validate(self).hasValue() ;; format.uri().validate(self).hasValue()
  format.uuid().validate(self).hasValue() ;; format.byte().validate(self).hasValue() ;; format.date().validate(self).hasValue()
  format.named('datetime').value().validate(self).hasValue() ;; format.named(self).hasValue()
`);

const TRUE = lines(String.raw`
  self.count / 2 == 1 && self.ratio / 2.0 == 1.5 ;; type(self.ratio) == double ;; type(self.port) == string ;; self.count < 3.5 && 2u < self.count
  self.max__dash__age == 1 && self.a__dot__b__slash__c == 2 && self.x__underscores__y == 3 ;; self.__namespace__ == 'a' && self.namespace == 'a'
  self.labels['a__dash__b'] == 'c' && 'a__dash__b' in self.labels && !has(self.labels.x) ;; !has(self.absent) && has(self.count)
  self.at + self.wait == timestamp('2024-03-03T10:00:00Z') ;; self.at - self.day == duration('10h') ;; self.data == b'a' ;; type(self.at) == google.protobuf.Timestamp
  self.tags == ['b', 'a'] ;; size(self.tags + ['a', 'c']) == 3 ;; self.none.sum() + 1.0 == 1.0
  self.absent > 1 || true ;; !(self.absent > 1 && false) ;; [0, 1].exists(x, 1 / x == 1) ;; ![0, 1].all(x, 1 / x == 2)
  -7 / 2 == -3 && -7 % 2 == -1 && 2 * 3 - 1 == 5 ;; 7u / 2u + 1u == 4u ;; .5 + 0.5 * 2.0 - -1.0 == 2.5 ;; -9223372036854775808 < 0 ;; 0x10 == 16
  int(-1.9) == -1 && uint(1.9) == 1u && double(1u) == 1.0 && int(1u) == 1 && uint(1) == 1u && double(1) == 1.0 ;; dyn(1) == 1.0
  string(1000000.0) == '1e+06' && string(0.5) == '0.5' && string(1u) == '1' && string(true) == 'true' && string(b'a' + b'b') == 'ab' ;; '\uffff' < '😀' && b'a' < b'ab' && false < true
  matches('ab', 'b$') && 'é😀'.size() == 2 ;; {1: 'a'}[1] == 'a' && {'a': [1]} == {'a': [1]} && 2 in [1, 2] ;; (self.count > 1 ? 'a' : 'b') == 'a'
  self.at.getFullYear() == 2024 && self.at.getMonth() == 1 && self.at.getDate() == 29 && self.at.getDayOfMonth() == 28 && self.at.getDayOfWeek() == 4 && self.at.getDayOfYear() == 59
  self.at.getHours('Asia/Tokyo') == 19 && self.at.getMinutes('-02:30') == 30 && self.at.getSeconds() + self.at.getMilliseconds() == 0
  self.wait.getHours() == 72 && self.wait.getMinutes() == 4320 && duration('1.5s').getSeconds() == 1 && duration('1.5s').getMilliseconds() == 1500
  duration('1s') + timestamp(0) - duration('1s') == timestamp('1970-01-01T00:00:00Z') && duration('1s') + duration('2s') - duration('3s') == duration('0')
  [1, 2, 2].isSorted() && ![2, 1].isSorted() ;; [1, 2].sum() == 3 && [0.5, 1.0].sum() == 1.5 && [duration('1s'), duration('1s')].sum() == duration('2s')
  [2, 1, 3].min() == 1 && self.tags.max() == 'b' ;; [1, 2, 1].indexOf(1) == 0 && [1, 2, 1].lastIndexOf(1) == 2 ;; self.tags.join() == 'ab' && self.tags.join('-') == 'a-b'
  [1, 2].first().value() == 1 && [1, 2].last().value() == 2
  sets.contains([1, 2], [2]) && !sets.contains([1], [2]) ;; sets.equivalent([1, 2, 2], [2, 1]) ;; sets.intersects([1], [1, 2]) && !sets.intersects([1], [2])
  [1, 2].map(x, x * 2) == [2, 4] && [1, 2].map(x, x > 1, x) == [2] && [1, 2].filter(x, x > 1) == [2] && [1, 2].exists_one(x, x > 1) && {'a': 1}.all(k, k == 'a')
  [5, 6].all(i, v, v == i + 5) && {'a': 1}.exists(k, v, k == 'a' && v == 1) && [5, 6].existsOne(i, v, i == 1)
  [5, 6].transformList(i, v, i + v) == [5, 7] && [5, 6].transformList(i, v, i > 0, v) == [6] ;; {'a': 1}.transformMap(k, v, v + 1) == {'a': 2} ;; {'a': 1}.transformMapEntry(k, v, {v: k}) == {1: 'a'}
  self.?absent.orValue(7) == 7 && self.?count.hasValue() && self.?labels.x.or(optional.of('y')).value() == 'y' ;; !self.tags[?5].hasValue() && !self.labels[?'x'].hasValue() && !optional.none().hasValue()
  [?self.?absent, ?self.?count, 1] == [3, 1] ;; {?'a': self.?absent, 'b': 1} == {'b': 1} ;; !optional.ofNonZeroValue('').hasValue() ;; has(self.?labels.a__dash__b)
  self.?count.optMap(x, x + 1).value() == 4 && !self.?count.optFlatMap(x, self.?absent).hasValue() ;; optional.unwrap([self.?count, self.?absent]) == [3] && [self.?count].unwrapOpt() == [3]
  '%d %s %% %b %o %x %X'.format([1, 'a', 5, 8, 255, 'z']) == '1 a % 101 10 ff 7A' ;; '%f %.1f'.format([0.5, 1234.25]) == '0.500000 1,234.2'
  '%s %s'.format([[0.5], self.wait]) == '[0.500000] 259200s'
`);

const FAILING = lines(String.raw`
  self.absent == 1 ;; self.labels['x'] == '' ;; self.tags[2] == '' ;; self.port > 1 ;; self.count / 0 == 0 ;; self.count % 0 == 0
  9223372036854775807 + self.count > 0 ;; 0u - uint(self.count) > 0u ;; int(self.ratio * 1e300) > 0 ;; self.none.min() > 0.0 ;; self.?absent.value() == 1
  'a'.matches(self.port + '(') ;; self.tags.transformMapEntry(i, v, {'a': v}).size() > 0 ;; [0, self.count].all(x, 3 / x == 1)
`);

const typed = (type: string, format?: string) => ({ type, format });
const text = { type: "string", maxLength: 64 };
const withRules = (schema: OpenApiSchema, rules: object[]) =>
  ({ ...schema, "x-kubernetes-validations": rules }) as OpenApiSchema;

const Probe = crdWith(
  "Probe",
  withRules(
    text,
    // A probe that fails falls back on its message, which tells it from the others.
    PROBES.map((probe, index) => ({
      rule: `${index} < 0`,
      message: `Probe ${index} fails`,
      messageExpression: `'Probe ${index} gives <%s>'.format([${probe}])`,
    })),
  ),
);

const Fact = crdWith(
  "Fact",
  withRules(
    {
      type: "object",
      properties: {
        ...Object.fromEntries(
          ["count", "absent", "max-age", "a.b/c", "x__y"].map((name) => [name, typed("integer")]),
        ),
        ratio: typed("number"),
        port: { "x-kubernetes-int-or-string": true, maxLength: 9 },
        namespace: text,
        at: typed("string", "date-time"),
        day: typed("string", "date"),
        wait: typed("string", "duration"),
        data: typed("string", "byte"),
        labels: { type: "object", additionalProperties: text, maxProperties: 5 },
        tags: { type: "array", items: text, maxItems: 5, "x-kubernetes-list-type": "set" },
        none: { type: "array", items: typed("number"), maxItems: 5 },
      },
    },
    [...TRUE, ...FAILING].map((rule) => ({ rule })),
  ),
);

beforeAll(() => plane.install(Probe, Fact));

test("each function gives the server's value, for each text", async () => {
  const { differences, results } = await compareAll(
    TEXTS.map((spec) => [Probe, manifestOf(Probe, { spec })]),
  );
  expect(differences.map((text) => text.replace(/Probe (\d+)/, (_, index) => `${PROBES[index]}`))).toEqual(
    [],
  );
  const said = results.flatMap(({ errors }) => errors.map(({ message }) => message));
  expect(
    PROBES.filter((_, index) => !said.some((message) => message.startsWith(`Probe ${index} gives`))),
  ).toEqual([]);
});

test("the schema gives a rule its types, and the same rules hold and fail", async () => {
  const spec = {
    ...{ count: 3, ratio: 3, port: "web", "max-age": 1, "a.b/c": 2, x__y: 3, namespace: "a", data: "YQ==" },
    ...{ at: "2024-02-29T10:00:00Z", day: "2024-02-29", wait: "3 days" },
    ...{ labels: { a__dash__b: "c" }, tags: ["a", "b"], none: [] },
  };
  const { errors, causes, rules } = await compare(Fact, manifestOf(Fact, { spec }));
  const ruleIn = (message: string) =>
    FAILING.find((rule) => message.endsWith(`: ${rule}`) && !message.includes("failed rule")) ?? message;
  expect.soft(causes.map(ruleIn)).toEqual(FAILING);
  expect(errors.map(({ message }) => ruleIn(message))).toEqual(FAILING);
  expect(rules.size).toBe(TRUE.length + FAILING.length);
});
