import type {
  ChunkChange,
  ExportOptions,
  KnowledgeRecord,
  Manifest,
  Pruned,
  PruneOptions,
  Run,
  RunsOptions,
  SyncOptions,
} from 'cyte'
import type { Control, FetchControl } from './control.js'
import { events, run, throwIfAborted } from './job.js'
import { runSyncJob } from './sync-job.js'
import { manifestOf, parseLines, runIdOf, syncNative } from './sync-native.js'

/** A run and its records. */
export interface Export {
  /** The run that was exported. */
  run: Run
  /** In the order of their addresses. */
  records: KnowledgeRecord[]
}

/** A run and its chunks. */
export interface ChunkExport {
  /** The run that was exported. */
  run: Run
  /** Grouped by record, with each record's upserts first. */
  chunks: ChunkChange[]
}

/**
 * Fetches a manifest's sources and records what changed. It takes the manifest, its file's path, or
 * a web address to follow. A page that fails is counted in the run; only a run that fails throws.
 */
export async function sync(
  manifest: Manifest | string | URL,
  options?: SyncOptions & FetchControl,
): Promise<Run> {
  return runSyncJob(syncNative.sync.bind(null, await manifestOf(manifest)), options)
}

/** A run's chunks, or only those to upsert and delete. With no id, it is the latest run. */
export function exportRun(
  id: string | null | undefined,
  options: ExportOptions & Control & { chunks: true },
): Promise<ChunkExport>
/** A run's records, or only those that changed. With no id, it is the latest run. */
export function exportRun(id?: string | null, options?: ExportOptions & Control): Promise<Export>
export async function exportRun(id?: string | null, options?: ExportOptions & Control): Promise<object> {
  const stream = exportStream(id, options)
  const items = []
  for (;;) {
    const { done, value } = await stream.next()
    if (done) return { run: value, [options?.chunks ? 'chunks' : 'records']: items }
    items.push(value)
  }
}

/** As `exportRun`, but yields one chunk at a time, and returns the run. */
export function exportStream(
  id: string | null | undefined,
  options: ExportOptions & Control & { chunks: true },
): AsyncGenerator<ChunkChange, Run>
/** As `exportRun`, but yields one record at a time, and returns the run. */
export function exportStream(
  id?: string | null,
  options?: ExportOptions & Control,
): AsyncGenerator<KnowledgeRecord, Run>
export async function* exportStream(
  id?: string | null,
  options?: ExportOptions & Control,
): AsyncGenerator<object, Run> {
  const pieces = events<string, Run>(syncNative.exportRun.bind(null, runIdOf(id), true), options)
  try {
    for (;;) {
      const { done, value } = await pieces.next()
      throwIfAborted(options?.signal)
      if (done) return value
      yield* parseLines<object>(value)
    }
  } finally {
    await pieces.return(undefined as never)
  }
}

/** The runs in a store, newest first. */
export function runs(options?: RunsOptions & Control): Promise<Run[]> {
  return run(syncNative.runs, options)
}

/** Removes old runs, and the versions of records that only they needed. */
export function pruneRuns(options?: PruneOptions & Control): Promise<Pruned> {
  return run(syncNative.pruneRuns, options)
}
