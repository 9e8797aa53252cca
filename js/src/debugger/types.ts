import type { LiveSnapshot } from "../shared/protocol";

export interface Suspect {
  column: number;
  predicate: string;
  file: string | null;
  line: number | null;
  function: string | null;
  score: number;
  at_least: number;
  failing: number;
  passing: number;
  failing_count: number;
  passing_count: number;
  attached: boolean;
  block: number; // lines with equal scores share a block
  block_size: number;
}

export interface ExceptionCount {
  label: string;
  count: number;
  row: number; // of an example
}

export interface Unexplained {
  runs: number;
  pending: boolean; // inference has yet to run
  exceptions: ExceptionCount[];
}

export interface Bug {
  id: number;
  colour: string;
  name: string;
  runs: number;
  confidence: number;
  typical_run: string | null;
  nearest_passing_run: string | null;
  suspects: Suspect[];
  exceptions: ExceptionCount[];
}

export interface DebuggerSnapshot extends LiveSnapshot {
  bugs: Bug[];
  unexplained: Unexplained | null;
  usage: { usage: number; share: number; predicates: string[] }[];
  tags: Record<string, number>;
  notes: string[];
  judgements: { column: number; label: string }[];
}

/** Stands for the unexplained runs wherever a bug id is expected. */
export const UNEXPLAINED_ID = -1;

export const formatBugLabel = (bug: Bug) => bug.name || `bug ${bug.id}`;
