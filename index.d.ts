// Made by `npm run types`, from npm/lib and the Rust structs. Edit those, not this.

/** What every asynchronous function takes, besides its own options. */
export interface Control {
  /** Stops the job, which then throws a `CyteError` with the code `ABORTED`. */
  signal?: AbortSignal;
}

/** What every function that fetches takes, besides its own options. */
export interface FetchControl extends Control {
  /**
   * Set it to false where addresses come from others, such as a model: loopback, private and
   * link-local addresses are then refused altogether.
   * @default true
   */
  allowPrivate?: boolean;
}

/** A whole crawl. */
export interface CrawlResult extends CrawlSummary {
  /** Every page that succeeded or failed, in the order found. */
  pages: CrawledPage[];
  /** With `dryRun`: the addresses that a real run would begin with. */
  found?: {
    url: string;
    depth: number;
  }[];
  /** With `verbose`: the addresses that `skipped` counts. */
  skippedUrls?: {
    url: string;
    reason: SkipReason;
  }[];
}

/**
 * Crawls a site and gives all its pages at the end. It writes files only when given `output`.
 * A page that fails is a result; only a job that fails throws.
 */
export declare function crawl(url: string | URL, options?: CrawlOptions & FetchControl): Promise<CrawlResult>;

/**
 * Crawls a site, yielding each page as it is ready and a summary last. A slow reader slows the
 * crawl, and leaving the loop stops it.
 */
export declare function crawlStream(url: string | URL, options?: CrawlOptions & FetchControl): AsyncGenerator<CrawlEvent, void>;

/** What every cyte function throws. */
export declare class CyteError extends Error {
  name: string;
  /** The cause, for programs. */
  readonly code: ErrorCode;
  /** The HTTP status, where a server gave one. */
  readonly status?: number;
  constructor(code: ErrorCode, message: string, details?: {
    status?: number;
    cause?: unknown;
  });
}

/** Fetches one page and gives its main content as Markdown. A bare domain is tried over https. */
export declare function extract(url: string | URL, options?: ExtractOptions & FetchControl): Promise<Page>;

/** Fetches one page and gives its links, navigation too, in order, each once. */
export declare function links(url: string | URL, options?: LinksOptions & FetchControl): Promise<Link[]>;

/**
 * Gives the main content of HTML that you already have. It does no I/O, and runs on the calling
 * thread. Bytes are decoded as a browser would decode them.
 */
export declare function extractHtml(html: string | Uint8Array, options?: ExtractHtmlOptions): Page;

/** The options of `extractHtml`. */
export interface ExtractHtmlOptions {
  /** The page's address. Without it, relative links stay as they are. */
  url?: string | null;
  /** Keep only the elements that match this CSS selector. */
  select?: string | null;
  /** Drop the elements that match this CSS selector. */
  remove?: string | null;
  /** Keep the whole page, menus and footers too. */
  full?: boolean;
  /**
   * Keep links in the Markdown.
   * @default true
   */
  links?: boolean;
  /**
   * Keep images in the Markdown.
   * @default true
   */
  images?: boolean;
  /** Open the Markdown with the page's metadata as YAML. */
  frontmatter?: boolean;
  /** Report what was dropped from the page, and why. */
  explain?: boolean;
}

/** How a page is fetched, and what is kept of it. */
export interface ExtractOptions {
  /** Keep only the elements that match this CSS selector. */
  select?: string | null;
  /** Drop the elements that match this CSS selector. */
  remove?: string | null;
  /** Keep the whole page, menus and footers too. */
  full?: boolean;
  /**
   * Keep links in the Markdown.
   * @default true
   */
  links?: boolean;
  /**
   * Keep images in the Markdown.
   * @default true
   */
  images?: boolean;
  /** Open the Markdown with the page's metadata as YAML. */
  frontmatter?: boolean;
  /** Report what was dropped from the page, and why. */
  explain?: boolean;
  /**
   * When to use a browser: "auto" is only for a page that is an empty shell without one.
   * @default "auto"
   */
  render?: "auto" | "never" | "always";
  /** Use a browser, and wait until an element matches this selector. */
  waitFor?: string | null;
  /** The Chrome, Chromium or Edge to start, or the DevTools address of one that is running. */
  browser?: string | null;
  /** Send a "Name: value" header, to the origin that you named only. */
  header?: string | string[] | Record<string, string>;
  /** Send "name=value" cookies, to the origin that you named only. */
  cookie?: string | string[];
  /**
   * The User-Agent header.
   * @default "cyte/0.1.0"
   */
  userAgent?: string;
  /**
   * Seconds allowed for one request, body included.
   * @default 30
   */
  timeout?: number;
  /**
   * How often a request is tried again after a passing failure.
   * @default 3
   */
  retries?: number;
  /**
   * The largest body accepted, after decompression.
   * @default 33554432
   */
  maxBytes?: number;
  /** An HTTP or SOCKS proxy, in place of those in HTTPS_PROXY and HTTP_PROXY. */
  proxy?: string | null;
  /** Also trust the certificate authorities in this PEM file. */
  caFile?: string | string[];
}

/** The options of `links`. */
export interface LinksOptions {
  /** Only links within the page's site. */
  internal?: boolean;
  /** Only links to other sites. */
  external?: boolean;
  /** Only links whose title or address holds this text, in any letter case. */
  match?: string | null;
  /** Only links in the elements that match this CSS selector. */
  select?: string | null;
  /** No links from the elements that match this CSS selector. */
  remove?: string | null;
  /**
   * When to use a browser: "auto" is only for a page that is an empty shell without one.
   * @default "auto"
   */
  render?: "auto" | "never" | "always";
  /** Use a browser, and wait until an element matches this selector. */
  waitFor?: string | null;
  /** The Chrome, Chromium or Edge to start, or the DevTools address of one that is running. */
  browser?: string | null;
  /** Send a "Name: value" header, to the origin that you named only. */
  header?: string | string[] | Record<string, string>;
  /** Send "name=value" cookies, to the origin that you named only. */
  cookie?: string | string[];
  /**
   * The User-Agent header.
   * @default "cyte/0.1.0"
   */
  userAgent?: string;
  /**
   * Seconds allowed for one request, body included.
   * @default 30
   */
  timeout?: number;
  /**
   * How often a request is tried again after a passing failure.
   * @default 3
   */
  retries?: number;
  /**
   * The largest body accepted, after decompression.
   * @default 33554432
   */
  maxBytes?: number;
  /** An HTTP or SOCKS proxy, in place of those in HTTPS_PROXY and HTTP_PROXY. */
  proxy?: string | null;
  /** Also trust the certificate authorities in this PEM file. */
  caFile?: string | string[];
}

/** The options of `crawl` and `crawlStream`. */
export interface CrawlOptions extends ExtractOptions {
  /** The folder to save pages in. */
  output?: string | null;
  /** Remove this host's folder first, once the start page has answered. */
  clean?: boolean;
  /** Fetch every page again, in place of resuming or asking what has changed. */
  fresh?: boolean;
  /** Save images beside the pages, and point the Markdown at them. */
  downloadMedia?: boolean;
  /** List what the start page and the sitemaps lead to. Nothing else is fetched, and nothing saved. */
  dryRun?: boolean;
  /** Name every address that is skipped, and why. */
  verbose?: boolean;
  /**
   * Where links may lead: beneath the start's path, anywhere on its host, or on its subdomains too.
   * @default "path"
   */
  scope?: "path" | "host" | "domain";
  /** How many links away from the start to go. The start is 0. */
  depth?: number | null;
  /**
   * Stop after this many pages. 0 is no limit.
   * @default 10000
   */
  maxPages?: number;
  /** Fetch only the addresses that match this glob, besides the start. */
  include?: string | string[];
  /** Never fetch the addresses that match this glob. */
  exclude?: string | string[];
  /** Drop the query from every link. */
  stripQuery?: boolean;
  /**
   * Find pages in sitemaps, feeds and llms.txt too.
   * @default true
   */
  sitemap?: boolean;
  /**
   * Obey robots.txt.
   * @default true
   */
  respectRobots?: boolean;
  /**
   * The least gap between request starts to one host. "auto" follows what the host can take.
   * @default "auto"
   */
  delay?: "auto" | number;
  /**
   * How many requests may be open at once.
   * @default 8
   */
  concurrency?: number;
}

/** What went wrong. The codes are stable; the messages are not. */
export type ErrorCode =
  /** The address is malformed, or is not http or https. */
  | "INVALID_URL"
  /** An option is unknown or has a value that cannot be used. */
  | "INVALID_OPTION"
  /** A manifest is malformed, or older than one already synced. */
  | "INVALID_MANIFEST"
  /** The host was not found, refused the connection or dropped it. */
  | "NETWORK"
  /** The server's certificate is not trusted, or the handshake failed. */
  | "TLS"
  /** The server answered with an error status. */
  | "HTTP_STATUS"
  /** The deadline passed before the whole answer arrived. */
  | "TIMEOUT"
  /** The redirects loop or pass the limit. */
  | "TOO_MANY_REDIRECTS"
  /** The input is past a stated limit. */
  | "TOO_LARGE"
  /** The body is not HTML or text. */
  | "UNSUPPORTED_CONTENT"
  /** The body is empty, or its compression is corrupt or unknown. */
  | "BAD_RESPONSE"
  /** The page is an empty shell until its scripts run. */
  | "NEEDS_JAVASCRIPT"
  /** A bot check answered in place of the page. */
  | "BLOCKED"
  /** robots.txt forbids the address, or could not be read. */
  | "ROBOTS_DISALLOWED"
  /** The address is loopback, private or link-local, and the job may not go there. */
  | "PRIVATE_ADDRESS"
  /** The browser is missing, or failed. */
  | "BROWSER"
  /** The model's endpoint refused the key, the model or the request. */
  | "MODEL"
  /** The queue's server cannot be used. */
  | "QUEUE"
  /** The run, section, element or folder asked for does not exist. */
  | "NOT_FOUND"
  /** Another run is using the folder. */
  | "LOCKED"
  /** A file or the store could not be read or written. */
  | "IO"
  /** The caller's signal stopped the job. */
  | "ABORTED"
  /** A fault in cyte itself. */
  | "INTERNAL";

/** One page as Markdown. */
export interface Page {
  /** The address after redirects. */
  url: string;
  /** The title, without the site's name. */
  title: string;
  /** The content as GitHub-flavoured Markdown, opening with the title as an H1. */
  markdown: string;
  /** Every link of the page, navigation too, in order, each once. */
  links: Link[];
  /** The page's own summary. */
  description: string | null;
  /** The language, as a tag such as `en-GB`. */
  lang: string | null;
  /** Who wrote it. */
  author: string | null;
  /** When it was published, in ISO 8601. */
  published: string | null;
  /** SHA-256 of the Markdown less any frontmatter, in hex. */
  contentHash: string;
  /** An estimate of the Markdown's length in model tokens. */
  tokens: number;
  /** With `explain`: what was left out. */
  dropped?: Dropped[];
}

/** A link from a page. */
export interface Link {
  /** Its text, else its label, title, image text or last path segment. */
  title: string;
  /** The absolute address, less its fragment. */
  url: string;
  /** Internal is the same host and port, ignoring `www.` and the scheme. */
  type: LinkType;
}

/** Whether a link stays on its page's site. */
export type LinkType = "internal" | "external";

/** A part of the page that is not in the Markdown. */
export interface Dropped {
  /** The element, written like a CSS selector. */
  element: string;
  /** Why it was left out. */
  reason: string;
  /** The start of its text. */
  text: string;
}

/** One line of a crawl's stream. */
export type CrawlEvent =
  | {
      type: "page";
    } & CrawledPage
  | {
      type: "summary";
    } & CrawlSummary
  /** Only with `verbose`. */
  | {
      type: "skipped";
      url: string;
      reason: SkipReason;
    }
  /** Only with `dryRun`. */
  | {
      type: "found";
      url: string;
      depth: number;
    };

/** A page that gave Markdown. */
export interface SucceededPage {
  /** The address after redirects. */
  url: string;
  /** How many links away from the start it is. */
  depth: number;
  /** How many links it has. */
  linksDiscovered: number;
  success: true;
  /** The title, without the site's name. */
  title: string;
  /** The content, as in its file. */
  markdown: string;
  /** Where it was saved, when the crawl has an `output`. */
  filePath?: string;
  /** With `explain`: what was left out. */
  dropped?: Dropped[];
}

/** A page that gave an error. */
export interface FailedPage {
  /** The address as it was linked. */
  url: string;
  /** How many links away from the start it is. */
  depth: number;
  linksDiscovered: 0;
  success: false;
  /** The cause, and what to try. */
  error: string;
  /** The cause, for programs. */
  code: ErrorCode;
}

/** A page of a crawl. `success` tells which kind. */
export type CrawledPage =
  | SucceededPage
  | FailedPage;

/** What a crawl came to. */
export interface CrawlSummary {
  /** The address that the crawl began at. */
  startUrl: string;
  /** The pages that succeeded or failed. */
  pagesVisited: number;
  /** The pages that gave Markdown. */
  pagesSucceeded: number;
  /** The pages that gave an error. */
  pagesFailed: number;
  /** The pages that needed no download, since an earlier run had them. */
  pagesReused: number;
  /** How many addresses were passed over, for each reason that occurred. */
  skipped: Record<string, number>;
  /** Whether a limit or a stop left pages unvisited. */
  truncated: boolean;
  /** The scope chosen, as a glob. It is null if the start page did not answer. */
  scope: string | null;
  /** Why the crawl ended early or went slowly, and which option changes that. */
  notes: string[];
}

/** Why an address was not saved. */
export type SkipReason =
  /** robots.txt forbids it. */
  | "robots"
  /** It is outside the scope or the globs. */
  | "scope"
  /** It is another page again, by final address or by content. */
  | "duplicate"
  /** It is not a page. */
  | "type"
  /** It is past the page limit, or part of an endless run of addresses. */
  | "limit"
  /** It is too many links away from the start. */
  | "depth";
