// Texts as the API server's Go libraries read them. Schemas and CEL rules share these.
export { parseAddress, parsePrefix, printAddress, type Address, type Prefix } from "./address.ts";
export { bytesIn, fitsFormat } from "./formats.ts";
export { NAMES, type NameRule } from "./names.ts";
export { regexOf } from "./regex.ts";
export { parseDuration, parseLooseDuration, parseTime } from "./time.ts";
export { parseUrl, unescapeUrl, type Url } from "./url.ts";
