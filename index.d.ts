// Made by `npm run generate`, from npm/lib and the Rust structs. Edit those, not this.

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
export declare function extract(url: string | URL, options?: ExtractOptions & FetchControl): Promise<Reading>;

/** What is known of some bytes. Their format is told from these and from how they begin. */
export interface BytesOptions {
  /** The file's name, such as `report.csv`. */
  name?: string;
  /** The `Content-Type` that came with them. */
  contentType?: string;
  /** Where they came from, so that their links and references resolve. */
  url?: string | URL;
}

/** Gives any format that cyte reads as Markdown: HTML, PDF, office files, CSV, notebooks, OpenAPI and text. */
export declare function extractBytes(bytes: Uint8Array | ArrayBuffer, options?: BytesOptions & ExtractOptions & FetchControl): Promise<Reading>;

/**
 * Fetches many pages at once, paced for each host, and yields one outcome for each, in the order
 * given. A page that fails is an outcome too. Leaving the loop stops the rest. With `header` or
 * `cookie`, all the addresses must have one origin.
 */
export declare function extractMany(urls: Iterable<string | URL>, options?: ExtractManyOptions & FetchControl): AsyncGenerator<ExtractOutcome, void>;

/** Fetches one page and gives its links, navigation too, in order, each once. */
export declare function links(url: string | URL, options?: LinksOptions & FetchControl): Promise<Link[]>;

/**
 * Gives the main content of HTML that you already have. It does no I/O, and runs on the calling
 * thread. Bytes are decoded as a browser would decode them.
 */
export declare function extractHtml(html: string | Uint8Array, options?: ExtractHtmlOptions): Page;

/**
 * Saves a site as an Open Knowledge Format bundle in `output`, or brings that bundle up to date.
 * A page that fails is listed in `errors`. It throws if no page succeeds, or if the model's key or
 * name is refused.
 */
export declare function okf(url: string | URL, options?: OkfOptions & FetchControl): Promise<OkfResult>;

/**
 * Finds the passages of a crawl, a bundle or a sync store that match best, offline. Any text is a
 * valid query. The first search of a folder builds its index, and later ones keep it current.
 * With `semantic` it ranks by meaning too, with a local model that it downloads once.
 */
export declare function search(query: string, options?: SearchOptions & Control): Promise<Hit[]>;

/**
 * Splits Markdown at headings and blocks, never inside a code block or table row that fits. A
 * chunk's id comes from its content, so an edit leaves the ids of the others as they were.
 */
export declare function chunk(markdown: string, options?: ChunkOptions): Chunk[];

/** Estimates a text's length in model tokens, as `tokens` and `maxTokens` count them. */
export declare function estimateTokens(content: string): number;

/** A run and its records. */
export interface Export {
  /** The run that was exported. */
  run: Run;
  /** In the order of their addresses. */
  records: KnowledgeRecord[];
}

/** A run and its chunks. */
export interface ChunkExport {
  /** The run that was exported. */
  run: Run;
  /** Grouped by record, with each record's upserts first. */
  chunks: ChunkChange[];
}

/**
 * Fetches a manifest's sources and records what changed. It takes the manifest, its file's path, or
 * a web address to follow. A page that fails is counted in the run; only a run that fails throws.
 */
export declare function sync(manifest: Manifest | string | URL, options?: SyncOptions & FetchControl): Promise<Run>;

/** A run's chunks, or only those to upsert and delete. With no id, it is the latest run. */
export declare function exportRun(id: string | null | undefined, options: ExportOptions & Control & {
  chunks: true;
}): Promise<ChunkExport>;

/** A run's records, or only those that changed. With no id, it is the latest run. */
export declare function exportRun(id?: string | null, options?: ExportOptions & Control): Promise<Export>;

/** As `exportRun`, but yields one chunk at a time, and returns the run. */
export declare function exportStream(id: string | null | undefined, options: ExportOptions & Control & {
  chunks: true;
}): AsyncGenerator<ChunkChange, Run>;

/** As `exportRun`, but yields one record at a time, and returns the run. */
export declare function exportStream(id?: string | null, options?: ExportOptions & Control): AsyncGenerator<KnowledgeRecord, Run>;

/** The runs in a store, newest first. */
export declare function runs(options?: RunsOptions & Control): Promise<Run[]>;

/** Removes old runs, and the versions of records that only they needed. */
export declare function pruneRuns(options?: PruneOptions & Control): Promise<Pruned>;

/** What to keep of a page. */
export interface ContentOptions {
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
  /** Also give the page's canonical address, image, meta tags and JSON-LD. */
  metadata?: boolean;
  /** Also give the page's tables, as rows of text. */
  tables?: boolean;
  /** Also give data by CSS. A field is a selector, {select, attr}, or {each, fields} for a list. */
  fields?: Record<string, string | {
    /** The first element that matches. With neither this nor `each`, the enclosing one. */
    select?: string | null;
    /** Every element that matches, as a list. */
    each?: string | null;
    /** Take this attribute, in place of the text. */
    attr?: string | null;
    /** Take these fields from within the element, in place of the text. */
    fields?: Record<string, unknown> | null;
  }> | null;
}

/** When and how a browser is used. */
export interface BrowserOptions {
  /**
   * When to use a browser: "auto" is only for a page that is an empty shell without one.
   * @default "auto"
   */
  render?: "auto" | "never" | "always";
  /** Use a browser, and wait until an element matches this selector. */
  waitFor?: string | null;
  /** Use a browser, and take these steps: click, fill, press, scroll and wait. */
  actions?: ({
    /** The CSS selector of the element to click. */
    click: string;
    /** Click every match, and not only the first. */
    all?: boolean;
  } | {
    /** The CSS selector of a field, or of a list to choose from. */
    fill: string;
    /** The text to enter. */
    value: string;
    /** Keep the value out of the page's text, as is done for a password field. */
    secret?: boolean;
  } | {
    /** A key, such as "Enter" or "Control+A". */
    press: string;
  } | {
    /** "up" or "down" for one screen, "end" until nothing is added, or a selector to scroll to. */
    scroll: string;
  } | {
    /** Milliseconds, or a selector that must come to match. */
    wait: number | string;
  })[];
  /** Use a browser, and click this element once. */
  click?: string | string[];
  /** Use a browser, and click this element until it goes or adds nothing. */
  loadMore?: string | null;
  /** Use a browser, and scroll until nothing is added. */
  scroll?: boolean;
  /**
   * The most times that a list is made to grow, by a click or a scroll.
   * @default 50
   */
  maxRounds?: number;
  /** The Chrome, Chromium or Edge to start, or the DevTools address of one that is running. */
  browser?: string | null;
}

/** How requests are made. */
export interface RequestOptions {
  /** Send a "Name: value" header, to the origin that you named only. */
  header?: string | string[] | Record<string, string>;
  /** Send "name=value" cookies, to the origin that you named only. */
  cookie?: string | string[];
  /** Start from the cookies and local storage in this Playwright storage state or cookies.txt. */
  storageState?: string | Record<string, unknown> | null;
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
   * How often a request is tried again after a transient failure.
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

/** Which pages of a site are fetched, and how fast. */
export interface SiteOptions extends ContentOptions, RequestOptions, BrowserOptions {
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
  /** Also take other versions of a manual than the start's. */
  allVersions?: boolean;
  /** Also take translations. */
  allLanguages?: boolean;
  /** Also read linked PDF, office, CSV, notebook and OpenAPI files. */
  documents?: boolean;
  /**
   * Look for pages in sitemaps, feeds and llms.txt.
   * @default true
   */
  sitemap?: boolean;
  /**
   * Obey robots.txt.
   * @default true
   */
  respectRobots?: boolean;
  /**
   * Obey a page's noindex and nofollow, unless the start has them too.
   * @default true
   */
  respectNoindex?: boolean;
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

/** Which model reads the pages, if any. */
export interface ModelOptions {
  /** The model, or Azure deployment, that pages are sent to (OPENAI_MODEL). With none, nothing is sent. */
  model?: string | null;
  /** The address of an OpenAI-compatible API (OPENAI_BASE_URL), or an Azure endpoint. */
  baseUrl?: string | null;
  /** The key for that API (OPENAI_API_KEY). */
  apiKey?: string | null;
  /** The kind of API. With azure, the AZURE_OPENAI_ variables are read in place of the OPENAI_ ones. */
  provider?: "openai" | "azure" | null;
  /** Azure's dated api-version. Without one, its v1 API is used. */
  apiVersion?: string | null;
  /**
   * Use the model, if one is named.
   * @default true
   */
  llm?: boolean;
  /**
   * How many calls to the model may be open at once.
   * @default 4
   */
  llmConcurrency?: number;
  /**
   * Seconds allowed for one call to the model.
   * @default 300
   */
  llmTimeout?: number;
  /**
   * The most tokens of a page that go in one call. A longer page goes in pieces.
   * @default 1500
   */
  llmPieceTokens?: number;
  /** A cap on the tokens of each reply. None is sent unless you give one. */
  llmMaxTokens?: number | null;
  /** The model's temperature. None is sent unless you give one. */
  temperature?: number | null;
}

/** The options of `extractHtml`. */
export interface ExtractHtmlOptions extends ContentOptions {
  /** The page's address. Without it, relative links stay as they are. */
  url?: string | null;
}

/** The options of `extract`. */
export interface ExtractOptions extends ModelOptions, ContentOptions, RequestOptions, BrowserOptions {
  /** Give only the headings, each with its anchor and the tokens in its section. */
  outline?: boolean;
  /** Give only this section, named by its heading or its #anchor. */
  section?: string | null;
  /**
   * Give only what this #fragment of a link leads to, or the whole page if it leads nowhere.
   * A section, a query or an outline takes its place.
   */
  fragment?: string | null;
  /** Give only the sections that match these words best, the best first. */
  query?: string | null;
  /** Stop at the last block that fits in this many tokens, and say where the rest starts. */
  maxTokens?: number | null;
  /** Carry on from where an earlier answer stopped. */
  offset?: number | null;
  /** Only these pages of a PDF, as in 3, 3-7 or 3-. */
  pages?: string | number | null;
  /** Use a browser, and save a PNG of the whole page in this file. */
  screenshot?: string | null;
  /** Also give data of this JSON Schema, which the model fills in from the page. */
  schema?: Record<string, unknown> | null;
  /** What to tell the model, besides the schema. */
  prompt?: string | null;
}

/** The options of `extractMany`. */
export interface ExtractManyOptions extends ExtractOptions {
  /**
   * The least gap between request starts to one host. "auto" follows what the host can take.
   * @default "auto"
   */
  delay?: "auto" | number;
  /**
   * How many requests to one host may be open at once.
   * @default 8
   */
  concurrency?: number;
}

/** The options of `links`. */
export interface LinksOptions extends RequestOptions, BrowserOptions {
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
}

/** The options of `crawl` and `crawlStream`. */
export interface CrawlOptions extends SiteOptions, ModelOptions {
  /** The folder to save pages in. */
  output?: string | null;
  /** Remove this host's folder first, once the start page has answered. */
  clean?: boolean;
  /** Download every page, accept even what looks like an outage, and drop what nothing links to. */
  fresh?: boolean;
  /** Save images beside the pages, and point the Markdown at them. */
  downloadMedia?: boolean;
  /** Point the links between saved pages at their files, so that the site can be read offline. */
  localLinks?: boolean;
  /** Also write llms.txt, a map of the site, and llms-full.txt, all of its text. */
  llmsTxt?: boolean;
  /** List what the start page and the sitemaps lead to. Nothing else is fetched, and nothing saved. */
  dryRun?: boolean;
  /**
   * Give each page's Markdown in the result, as well as in its file.
   * @default true
   */
  markdown?: boolean;
  /** Name every address that is skipped, and why. */
  verbose?: boolean;
  /** Also give data of this JSON Schema, which the model fills in from the page. */
  schema?: Record<string, unknown> | null;
  /** What to tell the model, besides the schema. */
  prompt?: string | null;
}

/** The options of `okf`. */
export interface OkfOptions extends ModelOptions, RequestOptions, BrowserOptions {
  /**
   * The bundle's folder.
   * @default "./bundle"
   */
  output?: string;
  /** Download every page, accept even what looks like an outage, and drop what nothing links to. */
  fresh?: boolean;
  /**
   * Name each concept's source in its frontmatter.
   * @default true
   */
  citations?: boolean;
  /**
   * Write viz.html, a map of the pages and their links.
   * @default true
   */
  viz?: boolean;
  /** Also write llms.txt, a map of the site, and llms-full.txt, all of its text. */
  llmsTxt?: boolean;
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
  /** Also take other versions of a manual than the start's. */
  allVersions?: boolean;
  /** Also take translations. */
  allLanguages?: boolean;
  /** Also read linked PDF, office, CSV, notebook and OpenAPI files. */
  documents?: boolean;
  /**
   * Look for pages in sitemaps, feeds and llms.txt.
   * @default true
   */
  sitemap?: boolean;
  /**
   * Obey robots.txt.
   * @default true
   */
  respectRobots?: boolean;
  /**
   * Obey a page's noindex and nofollow, unless the start has them too.
   * @default true
   */
  respectNoindex?: boolean;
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
}

/** The options of `sync`. A limit on pages holds for each source on each host. */
export interface SyncOptions extends ModelOptions, RequestOptions, BrowserOptions {
  /**
   * The folder that holds the history.
   * @default ".cyte"
   */
  store?: string;
  /** Hand the fetching to the workers on this Redis or Valkey server. */
  queue?: string | null;
  /**
   * How many hosts are fetched at once, when there is no queue.
   * @default 8
   */
  hostConcurrency?: number;
  /** Download every page, accept even what looks like an outage, and drop what nothing links to. */
  fresh?: boolean;
  /** Also rewrite the unchanged records that another model wrote, or that none did. */
  rewrite?: boolean;
  /** Post each run to this address, as JSON, when it ends. */
  webhook?: string | null;
  /** Sign every webhook's body with this key, by HMAC-SHA256. */
  webhookSecret?: string | null;
  /** An origin that may receive the headers, cookies and typed values, or "*" for any that a manifest names. */
  credentialsFor?: string | string[];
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
  /** Also take other versions of a manual than the start's. */
  allVersions?: boolean;
  /** Also take translations. */
  allLanguages?: boolean;
  /** Also read linked PDF, office, CSV, notebook and OpenAPI files. */
  documents?: boolean;
  /**
   * Look for pages in sitemaps, feeds and llms.txt.
   * @default true
   */
  sitemap?: boolean;
  /**
   * Obey robots.txt.
   * @default true
   */
  respectRobots?: boolean;
  /**
   * Obey a page's noindex and nofollow, unless the start has them too.
   * @default true
   */
  respectNoindex?: boolean;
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
  /** Also give data by CSS. A field is a selector, {select, attr}, or {each, fields} for a list. */
  fields?: Record<string, string | {
    /** The first element that matches. With neither this nor `each`, the enclosing one. */
    select?: string | null;
    /** Every element that matches, as a list. */
    each?: string | null;
    /** Take this attribute, in place of the text. */
    attr?: string | null;
    /** Take these fields from within the element, in place of the text. */
    fields?: Record<string, unknown> | null;
  }> | null;
}

/** The options of `cyte serve`. */
export interface ServeOptions extends SyncOptions {
  /**
   * The address to listen on. Any but loopback needs a token.
   * @default "127.0.0.1"
   */
  host?: string;
  /**
   * The port to listen on. 0 takes a free one.
   * @default 8000
   */
  port?: number;
  /** Require "Authorization: Bearer" with this secret. */
  token?: string | null;
  /**
   * How many runs work at once, and how many crawls and batches. Others wait for their turn.
   * @default 4
   */
  maxRuns?: number;
  /**
   * Seconds for which the results of a crawl or a batch are kept once it has ended.
   * @default 86400
   */
  keepResults?: number;
  /**
   * The most bytes that those results may take on the disk.
   * @default 1073741824
   */
  maxResultBytes?: number;
  /** The crawl, bundle or folder that /api/search searches, in place of the store. */
  searchFolder?: string | null;
}

/** The options of `exportRun` and `exportStream`. */
export interface ExportOptions {
  /**
   * The folder that holds the history.
   * @default ".cyte"
   */
  store?: string;
  /** Consider only the runs of this manifest. */
  manifestId?: string | null;
  /** Give only what changed since the run before. */
  changed?: boolean;
  /** Give only what changed since this run. */
  since?: string | null;
  /** Give chunks to upsert and delete, in place of whole records. */
  chunks?: boolean;
  /**
   * The most tokens in a chunk.
   * @default 512
   */
  maxTokens?: number;
}

/** The options of `cyte diff`. */
export interface DiffOptions {
  /**
   * The folder that holds the history.
   * @default ".cyte"
   */
  store?: string;
  /** Consider only the runs of this manifest. */
  manifestId?: string | null;
  /** Compare with this run, in place of the run before. */
  since?: string | null;
}

/** The options of `runs`. */
export interface RunsOptions {
  /**
   * The folder that holds the history.
   * @default ".cyte"
   */
  store?: string;
  /** Consider only the runs of this manifest. */
  manifestId?: string | null;
}

/** The options of `pruneRuns`. */
export interface PruneOptions {
  /**
   * The folder that holds the history.
   * @default ".cyte"
   */
  store?: string;
  /** Consider only the runs of this manifest. */
  manifestId?: string | null;
  /**
   * How many completed runs of each manifest pruning keeps.
   * @default 10
   */
  keep?: number;
}

/** The options of `cyte worker`. */
export interface WorkerOptions extends RequestOptions, BrowserOptions {
  /**
   * How many hosts this worker fetches at once.
   * @default 8
   */
  concurrency?: number;
  /** An origin that may receive the headers, cookies and typed values, or "*" for any that a manifest names. */
  credentialsFor?: string | string[];
}

/** Whether passages are ranked by meaning too, and by which model. */
export interface SemanticOptions {
  /**
   * Rank by meaning too, with a local model that is downloaded once. The folder remembers the
   * choice, until it is turned off.
   */
  semantic?: boolean | null;
  /** Another model: its name on Hugging Face or at the endpoint, or a folder with its ONNX files. */
  embeddingModel?: string | null;
  /** Send the passages and queries to this OpenAI-compatible API, in place of a local model. */
  embeddingUrl?: string | null;
  /** The key for that API. OpenAI's own, or the one at OPENAI_BASE_URL, gets OPENAI_API_KEY. */
  embeddingKey?: string | null;
  /** An HTTP or SOCKS proxy, in place of those in HTTPS_PROXY and HTTP_PROXY. */
  proxy?: string | null;
  /** Also trust the certificate authorities in this PEM file. */
  caFile?: string | string[];
}

/** Where to search, and how much to give. */
export interface SearchOptions extends SemanticOptions {
  /**
   * A crawl or a folder within one, a bundle, a sync store or any folder of Markdown. By
   * default, the first of ./cyte, ./bundle and ./.cyte that has pages.
   */
  folder?: string | null;
  /** Search only the pages beneath this address, such as docs.python.org/3/library. */
  site?: string | null;
  /**
   * The most hits to give.
   * @default 10
   */
  limit?: number;
  /** Give only the hits that fit in this many tokens. The first is cut short if need be. */
  maxTokens?: number | null;
  /**
   * Keep the addresses of links and images in the passages.
   * @default true
   */
  links?: boolean;
}

/** How to split Markdown. */
export interface ChunkOptions {
  /**
   * The most tokens in a chunk.
   * @default 512
   */
  maxTokens?: number;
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
  /** The body is of a format that cyte does not read. */
  | "UNSUPPORTED_CONTENT"
  /** The document is damaged, or is not what its name or type says. */
  | "INVALID_DOCUMENT"
  /** The document needs a password. */
  | "ENCRYPTED"
  /** The document is only images of text, as a scan is. */
  | "NEEDS_OCR"
  /** The body is empty, or its compression is corrupt or unknown. */
  | "BAD_RESPONSE"
  /** The page is an empty shell until its scripts run. */
  | "NEEDS_JAVASCRIPT"
  /** A bot check answered in place of the page. */
  | "BLOCKED"
  /** The answer looks like a notice or a login form, so it did not replace the stored page. */
  | "SUSPECT_CONTENT"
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
  /** What could not be read, such as the scanned pages of a PDF. */
  notes?: string[];
  /** With `metadata`: what the page says about itself. */
  metadata?: PageMetadata;
  /** With `tables`: its tables of data, in order. */
  tables?: Table[];
  /** With `fields` or `schema`: the values. */
  data?: unknown;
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

/** What a page and its response declare. */
export interface PageMetadata {
  /** The address that the page prefers for itself. */
  canonical: string | null;
  /** The address of the picture that stands for it. */
  image: string | null;
  /** The name of its site. */
  siteName: string | null;
  /** Its Open Graph type, such as `article`. */
  type: string | null;
  /** The HTTP status, if it was fetched. */
  status: number | null;
  /** The `Content-Type` header. */
  contentType: string | null;
  /** The first value of each `<meta>`, by its name or property in lower case. */
  meta: Record<string, string>;
  /** Each JSON-LD object that can be read. */
  jsonLd: unknown[];
}

/** A table of data. Every row is as long as the others. */
export interface Table {
  /** Its own title. */
  caption: string | null;
  /** The columns' names, with " / " between those of several rows. It is empty if there are none. */
  header: string[];
  /** The text of each cell. */
  rows: string[][];
}

/**
 * A page, or the part of it that was asked for. `markdown` and `tokens` are the part's, and
 * `links` and `contentHash` the whole page's.
 */
export interface Reading {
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
  /** What could not be read, such as the scanned pages of a PDF. */
  notes?: string[];
  /** With `metadata`: what the page says about itself. */
  metadata?: PageMetadata;
  /** With `tables`: its tables of data, in order. */
  tables?: Table[];
  /** With `fields` or `schema`: the values. */
  data?: unknown;
  /** With `fragment`: its id, if the page has it and `markdown` is only that part. */
  fragment?: string;
  /** With `outline`: the headings, in order. */
  outline?: OutlineEntry[];
  /** What `maxTokens` left out, if anything. */
  rest?: Rest;
}

/** A heading of a page. */
export interface OutlineEntry {
  /** From 1 to 6. */
  level: number;
  /** Its text. */
  heading: string;
  /** The fragment that names it, without the `#`. */
  anchor: string;
  /** An estimate of the tokens in its section, subsections too. */
  tokens: number;
}

/** What `maxTokens` left out. */
export interface Rest {
  /** Give this as `offset`, with the same other options, to read on. */
  offset: number;
  /** An estimate of the tokens still to read. */
  tokens: number;
}

/** One of many pages. `success` tells which kind. */
export type ExtractOutcome =
  /**
   * A page, or the part of it that was asked for. `markdown` and `tokens` are the part's, and
   * `links` and `contentHash` the whole page's.
   */
  | {
      success: true;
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
      /** What could not be read, such as the scanned pages of a PDF. */
      notes?: string[];
      /** With `metadata`: what the page says about itself. */
      metadata?: PageMetadata;
      /** With `tables`: its tables of data, in order. */
      tables?: Table[];
      /** With `fields` or `schema`: the values. */
      data?: unknown;
      /** With `fragment`: its id, if the page has it and `markdown` is only that part. */
      fragment?: string;
      /** With `outline`: the headings, in order. */
      outline?: OutlineEntry[];
      /** What `maxTokens` left out, if anything. */
      rest?: Rest;
    }
  | {
      success: false;
      /** The address that was asked for. */
      url: string;
      /** The cause, and what to try. */
      error: string;
      /** The cause, for programs. */
      code: ErrorCode;
    };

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
  /** The content, as in its file but for `localLinks`. It is empty with `markdown: false`. */
  markdown: string;
  /** The page's own summary. */
  description: string | null;
  /** The language, as a tag such as `en-GB`. */
  lang: string | null;
  /** SHA-256 of the Markdown as it was extracted, less any frontmatter, in hex. */
  contentHash: string;
  /** An estimate of the Markdown's length in model tokens. */
  tokens: number;
  /** Where it was saved, when the crawl has an `output`. */
  filePath?: string;
  /** With `explain`: what was left out. */
  dropped?: Dropped[];
  /** What could not be read, such as the end of an endless list. */
  notes?: string[];
  /** With `metadata`: what the page says about itself. */
  metadata?: PageMetadata;
  /** With `tables`: its tables of data, in order. */
  tables?: Table[];
  /** With `fields` or `schema`: the values. */
  data?: unknown;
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

/** A failure, with a message that names the subject, the cause and what to try. */
export interface JobError {
  /** The cause, for programs. */
  code: ErrorCode;
  /** The cause and what to try, for people. */
  message: string;
  /** The HTTP status, where the server gave one. */
  status?: number;
}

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
  /** Why the crawl as a whole failed, if its start did or it gave no page. */
  error?: JobError;
}

/** Why an address was not saved. */
export type SkipReason =
  /** robots.txt forbids it. */
  | "robots"
  /** It is outside the scope or the globs. */
  | "scope"
  /**
   * It is another page again, by its address, its content or its canonical link, or a generated
   * copy such as a print page.
   */
  | "duplicate"
  /** It is not a page. */
  | "type"
  /** It is past the page limit, or part of an endless run of addresses. */
  | "limit"
  /** It is too many links away from the start. */
  | "depth"
  /** It asks not to be indexed. */
  | "noindex"
  /** It is of another version than the start. */
  | "version"
  /** It is in another language than the start. */
  | "language";

/** What a run did to a bundle. */
export interface OkfResult {
  /** The bundle's folder. */
  output: string;
  /** How many concepts the bundle now holds. */
  concepts: number;
  /** The concepts that are new. */
  created: number;
  /** The concepts that changed. */
  updated: number;
  /** The concepts that did not. */
  unchanged: number;
  /** The concepts removed, since their pages are gone. */
  removed: number;
  /** The concepts kept from an earlier run, since their pages failed or were not reached. */
  kept: number;
  /** The concepts whose title, description and tags are a model's. */
  distilled: number;
  /** The text of each recurring block that was left out. */
  chrome: string[];
  /** The model's work in this run. It is null if none was used. */
  usage: ModelUsage | null;
  /** The pages that failed. */
  errors: OkfFailure[];
  /** With `verbose`: the addresses that `skipped` counts. */
  skippedUrls?: OkfSkipped[];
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
  /** Why the crawl as a whole failed, if its start did or it gave no page. */
  error?: JobError;
}

/** A run's use of a model. */
export interface ModelUsage {
  /** The model's name. */
  model: string;
  /** The calls that it answered. A long page takes several. */
  calls: number;
  /** The calls that the cache saved. */
  cached: number;
  /** The pages whose reply was malformed or cut off, or dropped or invented text. */
  discarded: number;
  /** The pages that got no reply. */
  failed: number;
  /** The tokens sent, as the server counted them. */
  promptTokens: number;
  /** The tokens received, as the server counted them. */
  completionTokens: number;
  /** The first few distinct reasons for a discarded or failed page. */
  problems: string[];
}

/** A page that gave an error. */
export interface OkfFailure {
  /** The address as it was requested. */
  url: string;
  /** What went wrong, for a person. */
  error: string;
  /** What went wrong, for a program. */
  code: ErrorCode;
}

/** An address that was not saved. */
export interface OkfSkipped {
  /** The address as it was linked. */
  url: string;
  /** Why it was not saved. */
  reason: SkipReason;
}

/** One pass over a manifest's sources. */
export interface Run {
  /** `crawl_` and 12 hex digits. */
  run_id: string;
  /** The manifest that was synced. */
  manifest_id: string;
  /** Its revision. */
  manifest_revision: number;
  /** When the run was accepted, in ISO 8601. */
  started_at: string;
  /** When it ended. For a killed run, when that was noticed. */
  ended_at: string | null;
  /** How far it has come. */
  status: RunStatus;
  /** What it found. All are 0 until it commits. */
  counters: RunCounters;
  /** How many of the updated records changed because the extractor, the model or the manifest did. */
  reprocessed: number;
  /** The first 100 pages that failed. */
  failures: RunFailure[];
  /** What a person should know about the run. */
  notes: string[];
  /** Why the run failed, if it did. */
  error: Problem | null;
}

/** How far a run has come. Only the two completed ones change the records. */
export type RunStatus = "running" | "completed" | "completed_with_errors" | "failed";

/** What a run found. */
export interface RunCounters {
  /** The pages that the site gave or vouched for: new, updated and unchanged together. */
  fetched: number;
  /** Pages that had no record. */
  new: number;
  /** Pages whose record changed. */
  updated: number;
  /** Records whose page is proved gone. */
  deleted: number;
  /** Pages that were checked, and are the same. */
  unchanged: number;
  /** Pages that failed. Their last good records stay. */
  errors: number;
}

/** A page that a run could not read. */
export interface RunFailure {
  /** The address as it was requested. */
  url: string;
  /** The source that asked for it. */
  source_id: string;
  /** The cause, for programs. */
  code: ErrorCode;
  /** The cause and what to try, for people. */
  message: string;
}

/** What went wrong. */
export interface Problem {
  /** The cause, for programs. */
  code: ErrorCode;
  /** The cause and what to try, for people. */
  message: string;
}

/** One page of a snapshot. A deleted one keeps its last content. */
export interface KnowledgeRecord {
  /** `kr_` and 12 hex digits, made from the manifest's id and the canonical address. */
  record_id: string;
  /** The run that is exported. */
  run_id: string;
  /** The address after redirects, in one spelling. */
  canonical_url: string;
  /** The first source that has the page, by tier and then by place in the manifest. */
  source_id: string;
  /** The page's title. */
  title: string;
  /** Markdown, or JSON with sorted keys for `api_json`. */
  content: string;
  /** With `fields`: their values. A change in them is an update. */
  data?: unknown;
  /** Where the page stands in its site, as in `Guides/Authentication`. */
  section_path: string;
  /** When the site last confirmed the record, in ISO 8601. */
  as_of: string;
  /** SHA-256 of the local extraction, whatever a model made of it. */
  content_hash_sha256: string;
  /** How it differs from the run before, or from the run named by `since`. */
  delta_class: DeltaClass;
  /** For an updated record, what brought about its last change. */
  cause?: UpdateCause;
}

/** How a record differs between two snapshots. */
export type DeltaClass = "new" | "updated" | "unchanged" | "deleted";

/** What changed, when a record is updated. */
export type UpdateCause =
  /** The page's content. */
  | "site"
  /** cyte's extractor or its options. The page may have changed too. */
  | "extractor"
  /** Only the model that writes the record. */
  | "model"
  /** Only the source that the page belongs to. */
  | "manifest";

/** One step in keeping an index of chunks. It holds nothing that changes with the rest of the page. */
export type ChunkChange =
  | {
      op: "upsert";
      /** The record's id and the chunk's, so that two pages with the same text do not collide. */
      id: string;
      /** The record that it is part of. */
      record_id: string;
      /** The record's address. */
      canonical_url: string;
      /** The fragment that leads to where the text starts, without its `#`. In a PDF, `page=N`. */
      anchor: string | null;
      /** The record's address with that fragment. */
      url: string;
      /** The language that the page declares, as a tag such as `en-GB`. */
      lang: string | null;
      /** The record's source. */
      source_id: string;
      /** The record's title. */
      title: string;
      /** The record's place in its site. */
      section_path: string;
      /** The headings above the text, outermost first. */
      heading_path: string[];
      /** Markdown. */
      text: string;
      /** An estimate of the text's length in model tokens. */
      tokens: number;
    }
  | {
      op: "delete";
      /** The id that an earlier upsert gave. */
      id: string;
      /** The record that it was part of. */
      record_id: string;
      /** The record's address. */
      canonical_url: string;
    };

/** What pruning removed. */
export interface Pruned {
  /** The runs that can no longer be exported. */
  runs: number;
  /** The past versions of records. */
  versions: number;
}

/** A passage that matches a query. */
export interface Hit {
  /** The page's address, with the anchor nearest to the match. */
  url: string;
  /** The page's title. */
  title: string;
  /** The headings above the passage, outermost first. */
  headingPath: string[];
  /** The passage, as Markdown of at most 400 tokens. */
  text: string;
  /** Higher is better. Only the scores of one search can be compared. */
  score: number;
}

/** A piece of a page, small enough to embed or to quote. */
export interface Chunk {
  /** Made from the heading path and the text, not the position. Unique within the page. */
  id: string;
  /** The headings above the text, outermost first. */
  headingPath: string[];
  /** Markdown. A piece of a long code block has its own fences, and one of a long table its header. */
  text: string;
  /** An estimate of the text's length in model tokens. */
  tokens: number;
  /** Where the text starts in the Markdown, in bytes of UTF-8. */
  offset: number;
}

/** What to track. */
export interface Manifest {
  /** Runs with the same id share one history. */
  manifest_id: string;
  /** A revision lower than one that the store has seen is refused. */
  revision: number;
  /** Where the pages are. */
  sources: ManifestSource[];
}

/** A set of pages that are read in one way. */
export interface ManifestSource {
  /** Unique within the manifest. By default it is the seed's address. */
  source_id?: string;
  /** The first page, or a local folder as a `file:` address. */
  seed_url: string;
  /** More pages. With `follow`, also the folders that links may lead into. */
  allowed_prefixes?: string[];
  /**
   * How a page becomes text.
   * @default "html_main"
   */
  extractor?: "html_main" | "markdown_native" | "api_json";
  /**
   * Tier 0 is fetched first.
   * @default 1
   */
  priority_tier?: number;
  /** The most requests a second. The lowest among a host's sources holds for the host. */
  rate_limit_rps?: number | null;
  /** Also crawl beneath the prefixes, or beneath the seed if there are none. */
  follow?: boolean | null;
  /** Follow only links that match one of these globs, in place of `--include`. */
  include?: string | string[] | null;
  /** Follow no link that matches one of these globs, besides those of `--exclude`. */
  exclude?: string | string[] | null;
  /** How many links away from the listed pages to go, in place of `--depth`. */
  depth?: number | null;
}
