/** One of Kubernetes' kinds of name. */
export interface NameRule {
  readonly fits: (text: string) => boolean;
  /** What such a name is made of, to follow "must be". */
  readonly shape: string;
}

const isLabel = (text: string) => /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/.test(text);
const isSubdomain = (text: string) => text.length <= 253 && text.split(".").every(isLabel);
const isWord = (text: string) => text.length <= 63 && /^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$/.test(text);
const ENDS = "with a letter or digit at each end";

/** The kinds of name, called what CEL's `format` library calls them. */
export const NAMES = {
  dns1123Label: {
    fits: (text) => text.length <= 63 && isLabel(text),
    shape: `at most 63 lower-case letters, digits or "-", ${ENDS}`,
  },
  dns1035Label: {
    fits: (text) => text.length <= 63 && isLabel(text) && !/^\d/.test(text),
    shape: 'at most 63 lower-case letters, digits or "-", from a letter to a letter or digit',
  },
  dns1123Subdomain: {
    fits: isSubdomain,
    shape: `at most 253 lower-case letters, digits, "-" or ".", ${ENDS}`,
  },
  qualifiedName: {
    fits(text) {
      const slash = text.indexOf("/");
      return isWord(text.slice(slash + 1)) && (slash < 0 || isSubdomain(text.slice(0, slash)));
    },
    shape: `at most 63 letters, digits, "-", "_" or ".", ${ENDS}, after an optional prefix such as "example.com/"`,
  },
  labelValue: {
    fits: (text) => text === "" || isWord(text),
    shape: `empty, or at most 63 letters, digits, "-", "_" or ".", ${ENDS}`,
  },
} as const satisfies Record<string, NameRule>;
