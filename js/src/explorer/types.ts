import type { KnowledgeRow } from "../shared/protocol";
import type { TableSnapshot } from "../topic_table/types";
import type { Gestures } from "../topic_table/useGestures";
import type { WordChartSnapshot } from "../word_chart/WordChart";

export interface ExplorerSnapshot extends TableSnapshot, WordChartSnapshot {
  trace: [sweep: number, logLikelihood: number][];
  knowledge: KnowledgeRow[];
  method: "gibbs" | "map";
  knowledge_count: number;
  description: string; // of the topic `selected`
  tracked_edit: { label: string; settled: boolean } | null; // the last edit, if by documents or a description
  effect: { edit: string; coherence: number; fit: number; retracted: string[] } | null;
}

export interface PanelProps {
  snapshot: ExplorerSnapshot;
  gestures: Gestures;
}
