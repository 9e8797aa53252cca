// The commands and edits that the page sends to Python, their results, and what can be dragged where.
// Command, method and field names are the wire format of kdlda_widgets/widgets and kdlda_widgets/teaching.

interface Command<Arguments = Record<string, never>, Result = null> {
  arguments: Arguments;
  result: Result;
}

/** Command name → arguments and result. */
export interface Commands {
  // Every widget
  attach: Command<{ view: string }>;
  detach: Command<{ view: string }>;
  poll: Command;
  chart_library: Query<string>;
  // Widgets of a live model. The result of `edit` is the id of the topic or bug that it created, if any.
  control: Command<{ action: ControlAction }>;
  code: Query<string>;
  answer_offer: Command<{ key: string; restore: boolean }>;
  edit: Command<(EditRequest<TopicEdits> | EditRequest<DebuggerEdits>) & RetryOptions, number | null>;
  // Explorer
  search: Command<{ query: string }, { matches: WordMatch[]; note: string }>;
  search_knowledge: Command<{ query: string }, { rows: KnowledgeRow[]; total: number }>;
  documents: Command<DocumentFilter & { page: number }, DocumentPage>;
  document_text: Command<{ row: number; offset: number; length?: number }, DocumentText>;
  changed_count: Query<number>;
  review: Command<{ skipped: number[] }, ReviewItem>;
  document_map: Query<{ points: MapPoint[]; total: number }>;
  grouping_columns: Query<{ columns: GroupingColumn[]; default: number | null }>;
  prevalence: GroupCommand<"second" | "period" | "weights", { topic: number }>;
  effects: GroupCommand<"controls" | "weights">;
  wording: GroupCommand<never, { topic: number }>;
  map: Query<object[]>;
  checks: Query<{ rows: object[]; suggestions: Suggestion[] }>;
  hierarchy: Query<{ leaves: number[]; branches: Branch[] }>;
  complete: Command<{ before: string }, { typed: string; options: [text: string, hint: string][] }>;
  rule_templates: Command<{ topic: number | null }, [text: string, english: string][]>;
  check_rule: Command<{ text: string }, RuleError | RulePreview>;
  broken: Command<{ key: string }, DocumentExcerpt[]>;
  suggest_split: Command<{ topic: number }, SplitBins>;
  code_counts: Query<{ rows: CodeCount[]; audited_count: number; outdated_count: number }>;
  keywords: Command<
    { topic: number },
    { keywords: [keyword: string, documentCount: number][]; document_count: number }
  >;
  import_codebook: Command<{ file_name: string; content: string }, CodebookImport>; // `content` is base64
  export_codebook: Command<{ examples: boolean }, { text: string; notes: string[] }>;
  audit_item: Query<AuditItem>;
  audit_results: Query<AuditResults>;
  proposals: Query<Proposal[]>;
  // Debugger
  runs: Command<{ query: RunQuery; page: number }, { runs: Run[]; total: number; page: number; first: number }>;
  source: Command<{ column: number }, SourceExcerpt>;
  traceback: Command<
    { row: number },
    { run: string; message: string; frames: string[]; command: string | null } | null
  >;
  weights: Query<object[]>;
  report: Query<string>;
  // GenerativeStory
  roll_topics: Command<{ alpha: number; beta: number }>;
  roll_document: Command<{ alpha: number }>;
  roll: Command;
  write: Command<{ documents: number }>;
  // GibbsStepper
  step: Command;
  sweep: Command;
  set_strength: Command<{ strength: number }>;
  choose: Command<{ token: number }>;
  place: Command<{ token: number; topic: number | null }>;
  // PixelTopics
  restart: Command;
  sample: Command<{ sweeps: number }>;
  paint: Command<{ bug: number; pixel: number }>;
  // RuleViewer
  show: Command<{ text: string }>;
  // Simplex
  set: Command<{ beta: number; eta: number; counts: number[] }>;
}

/** A command without arguments that returns a value. */
type Query<Result> = Command<Record<string, never>, Result>;

export type CommandName = keyof Commands;
export type CommandArguments<Name extends CommandName> = Commands[Name]["arguments"];
export type ControlAction = "play" | "pause" | "step" | "undo" | "redo";
export type ChartTemplate =
  "words" | "places" | "quality" | PrevalenceTemplate | "forest" | "wording" | "bug_weights" | "confusion";

type PrevalenceTemplate = "by_number" | "by_date" | "by_group";
export type GroupingColumn = { name: string; kind: "category" | "id" | "number" | "year" | "date" };

/** The choices in the Prevalence tab. Columns are given by index. */
export interface PrevalenceOptions {
  view: "Shares" | "Effects" | "Wording";
  expanded: boolean;
  column: number | null;
  second: number | null;
  period: string | number | null;
  controls: number[];
  comparison: string | null; // the label of the term whose effects are shown
  cluster: number | "auto" | null; // null treats rows as independent
  weights: number | null;
}

type GroupCommand<Option extends keyof PrevalenceOptions, Arguments = unknown> = Command<
  Arguments & { column: number } & Pick<PrevalenceOptions, Option | "cluster">,
  GroupChartData & { template: ChartTemplate; alternatives?: GroupChartData[] } // one for each further term
>;
type GroupChartData = { rows: object[]; note: string; label?: string; legend?: [label: string, colour: string][] };

export interface Reply<Name extends CommandName> {
  id: string;
  revision: number;
  result?: Commands[Name]["result"];
  error?: CommandError;
}

export interface CommandError {
  message: string;
  /** The knowledge in a conflict; `key` is null for knowledge that the rejected edit would have added. */
  chain?: { key: string | null; label: string }[];
  /** If set, the edit awaits confirmation, and this is the label of the button that gives it. */
  confirmation?: string;
}

/** The user's answers to earlier refusals of an edit. */
export interface RetryOptions {
  retracted_keys?: string[]; // knowledge to retract in the same undo step
  is_confirmed?: boolean;
}

/** Synchronized trait name → value. The snapshot in `view` differs by widget; see `useSnapshot`. */
export interface Traits {
  view: unknown;
  topic: number | null;
  distinctiveness: number;
  prevalence_options: Partial<PrevalenceOptions>;
  lesson: "ForestViewer" | "GenerativeStory" | "GibbsStepper" | "PixelTopics" | "RuleViewer" | "Simplex";
}

/** The fields that the snapshot of every live model has. */
export interface LiveSnapshot {
  revision: number;
  sweep: number;
  goal: number;
  busy: boolean;
  notice: string;
  restoring: number | null;
  compiling: number | null; // the share of the kernels that are ready, on the first use after installing
  undo: string | null;
  redo: string | null;
  offer: JournalEntry | null;
  earlier: JournalEntry[];
}

export interface JournalEntry {
  key: string;
  model: string;
  notebook: string | null;
  edits: number;
  sweeps: string;
  labels: string[];
  written: number;
  restorable: boolean;
}

/** Edit method of a topic model → arguments. */
export type TopicEdits = {
  move: [words: string[], targetTopic: number, sourceTopics: (number | null)[]];
  create: [words: string[], sourceTopics: (number | null)[]];
  remove_words: [words: string[]];
  restore_words: [words: string[]];
  isolate: [words: string[]];
  keep_together: [...words: string[]];
  keep_apart: [...words: string[]];
  split: [topic: number, firstWords: string[], secondWords: string[]];
  merge: [targetTopic: number, sourceTopic: number, ...otherSourceTopics: number[]];
  delete: [topic: number];
  rename: [topic: number, name: string];
  lock: [topic: number];
  unlock: [topic: number];
  tag: [documents: DocumentReference, label: string];
  remove_documents: [documents: DocumentReference];
  assign_documents: [documents: DocumentReference, topic: number | null]; // null releases the documents
  create_from_documents: [documents: DocumentReference, name?: string];
  describe_topic: [topic: number, description: string | null];
  create_from_description: [description: string];
  set_keywords: [topic: number, keywords: string[]];
  record_audit_answer: [row: number, topic: number | null]; // null if no code applies
  rule: [text: string, weight: number | null]; // a null weight makes the rule hard
  retract: [knowledgeKey: string];
};

/** Edit method of the debugger's ΔLDA model → arguments. */
export type DebuggerEdits = {
  tag: [runs: RunReference, outcome: "crashed" | "successful" | "unknown" | null]; // null sets the runs aside
  assign: [runs: RunReference, bug: number | null]; // null releases the runs
  create: [runs: RunReference];
  split: [bug: number];
  merge: [targetBug: number, sourceBug: number];
  rename: [bug: number, name: string];
  attach: [predicate: { column: number }, bug: number];
  dismiss: [predicate: { column: number }];
  reinstate: [predicate: { column: number }];
};

type EditRequest<Edits> = { [Method in keyof Edits]: { method: Method; arguments: Edits[Method] } }[keyof Edits];

export type EditFunction<Edits extends Record<string, unknown[]>> = <Method extends keyof Edits>(
  method: Method,
  ...args: Edits[Method]
) => Promise<Reply<"edit">>;

type Suggestion = { [Method in keyof TopicEdits]: [reason: string, Method, TopicEdits[Method]] }[keyof TopicEdits];
type WordMatch = { word: string; count: number; removed: boolean; spread: [topic: number, share: number][] };
type RuleError = { problem: string; start: number; end: number };
export type SplitBins = [firstWords: string[], secondWords: string[], otherWords: string[]];

interface RulePreview {
  symbols: string;
  english: string;
  reason: string; // why the rule would have no effect, or only a partial one; empty otherwise
  groundings: number;
  satisfied: number | null;
  estimated: boolean;
  method: "gibbs" | "map";
}

export interface KnowledgeRow {
  key: string;
  label: string;
  satisfied: number | null;
  topic?: number; // if the item refers to exactly one
  unmatched?: boolean;
  rule?: boolean;
  estimated?: boolean;
}

export interface DocumentExcerpt {
  row: number;
  about: string;
  pieces: [text: string, topic: number | null, isMarked: boolean][];
  truncated: boolean;
}

export interface ListedDocument extends DocumentExcerpt {
  topic: number | null; // the main topic
  share: number; // of the main topic
  example_of: number | null;
  tags: string[];
  tag_count: number;
  similarity?: number;
  previous_topic?: number;
}

/** One of `changed`, `code`, `rows`, `query` and `word`, the last optionally within `topic`; or `topic` as the main topic. */
export interface DocumentFilter {
  topic?: number;
  word?: string;
  query?: string;
  rows?: number[];
  changed?: boolean;
  code?: number; // the topic of the main code, or UNCODED
}

interface DocumentPage {
  documents: ListedDocument[];
  total: number;
  page: number;
  page_count: number;
  listing: string;
}

/** Row numbers, or all rows of the `DocumentPage` with this `listing`, as they were when it was created. */
export type DocumentReference = number[] | { listing: string };
export type DocumentText = { row: number; text: string; next_offset: number | null };
export type MapPoint = [row: number, x: number, y: number, topic: number]; // coordinates in [-1, 1]

interface ReviewItem {
  document: ListedDocument | null;
  choices: [topic: number, share: number][];
  example_count: number;
}

export const UNCODED = -1;

/** A value and its 95% interval; null where undefined. */
export type Estimate = [value: number | null, low: number | null, high: number | null];
/** `code` is null for an audit's label that is no code of the model. */
type CodeCount = { code: number | null; name: string; count: number; share: number; corrected: Estimate | null };
type CodebookImport = { code_count: number; changed: boolean; notes: string[] };
export type Proposal = { name: string; words: string; size: number; texts: string[]; documents: number[] };

/** Nothing in it depends on the model's code for the document. */
interface AuditItem {
  document: DocumentExcerpt | null;
  choices: [topic: number, name: string][];
  audited_count: number;
  outdated_count: number; // answers given before the codes changed
  can_undo: boolean;
}

interface AuditResults {
  document_count: number;
  unsampled_count: number; // documents added after the audit began
  accuracy: Estimate;
  kappa: Estimate;
  codes: ({ name: string; count: number } & Record<"precision" | "recall" | "f1", Estimate>)[];
  confusion: object[];
}

interface SourceExcerpt {
  file: string;
  line: number | null; // null if the line has changed since the recording
  note: string;
  lines: { number: number; text: string; bug?: number; score?: number }[];
}

export interface Run {
  row: number;
  run: string;
  outcome: string;
  bug: number | null;
  confidence: number | null;
  held: boolean;
  usage: number | null;
  events: number;
}

export interface RunQuery {
  text?: string;
  outcome?: string;
  bug?: number | null; // -1 selects the unexplained runs
  sort?: string;
  falling?: boolean;
}

/** Runs by row number, plus an inclusive index range of the table that `query` selects, which may span pages. */
export interface RunReference {
  rows: number[];
  span?: [firstIndex: number, lastIndex: number];
  excludedRows?: number[]; // deselected within `span`
  query: RunQuery;
}

export type DropTarget =
  | { kind: "topic"; id: number }
  | { kind: "bug"; id: number }
  | { kind: "bin"; index: number }
  | { kind: "new" }
  | { kind: "remove" }
  | { kind: "dismiss" };

/** Payload kind → the kinds of target that it can be dropped on. */
export const DROP_TARGET_KINDS = {
  words: ["topic", "new", "remove"],
  documents: ["topic", "new", "remove"],
  topic: ["topic"],
  splitWord: ["bin"],
  token: ["topic"],
  runs: ["bug", "new"],
  bug: ["bug"],
  suspect: ["bug", "dismiss"],
} as const satisfies Record<string, DropTarget["kind"][]>;

type PayloadKind = keyof typeof DROP_TARGET_KINDS;
export type DropTargetFor<Kind extends PayloadKind> = Extract<
  DropTarget,
  { kind: (typeof DROP_TARGET_KINDS)[Kind][number] }
>;

/** What is being dragged. `canDrop` narrows the targets further, usually to exclude the payload's origin. */
export type DragPayload = {
  [Kind in PayloadKind]: {
    kind: Kind;
    label: string;
    canDrop?: (target: DropTargetFor<Kind>) => boolean;
    onDrop: (target: DropTargetFor<Kind>) => void;
  };
}[PayloadKind];

/** A branch of the tree of topics. `y` counts leaves, and `x` runs from 0 at the leaves to 1 at the root. */
export interface Branch {
  x: number;
  y: number;
  children: [[x: number, y: number], [x: number, y: number]];
  start: number; // its topics are `leaves.slice(start, end)`
  end: number;
  share: number;
  words: string;
}
