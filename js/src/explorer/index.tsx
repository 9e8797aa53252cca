import { useState } from "preact/hooks";
import { useSnapshot } from "../shared/connection";
import { createWidget } from "../shared/createWidget";
import { EditProvider } from "../shared/EditProvider";
import { Toolbar } from "../shared/Toolbar";
import { TopicTable } from "../topic_table/TopicTable";
import { useGestures } from "../topic_table/useGestures";
import { FullWindowButton } from "./FullWindowButton";
import { KnowledgePanel } from "./KnowledgePanel";
import { LikelihoodTrace, SamplerControls } from "./SamplerControls";
import { TopicPanel, type TabState } from "./TopicPanel";
import type { ExplorerSnapshot } from "./types";
import { useWordSearch, WordSearch } from "./WordSearch";

function Explorer() {
  const snapshot = useSnapshot<ExplorerSnapshot>();
  const gestures = useGestures(snapshot);
  const search = useWordSearch(snapshot);
  const [tabState, setTabState] = useState<TabState>({ tab: "Words", filter: {}, isOpen: false });
  const showDocuments = (word: string) => setTabState({ tab: "Documents", filter: { word }, isOpen: true });
  return (
    <>
      <Toolbar snapshot={snapshot} leading={<SamplerControls isBusy={snapshot.busy} />} trailing={<FullWindowButton />}>
        <WordSearch search={search} gestures={gestures} onShowDocuments={showDocuments} />
        <span class="kd-spacer" />
        <LikelihoodTrace snapshot={snapshot} />
      </Toolbar>
      <div class="kd-explorer-columns">
        <TopicTable gestures={gestures} highlightedWords={new Set(search.result?.matches.map(({ word }) => word))} />
        <TopicPanel snapshot={snapshot} gestures={gestures} tabState={tabState} onTabChange={setTabState} />
      </div>
      <KnowledgePanel snapshot={snapshot} gestures={gestures} />
    </>
  );
}

export default createWidget(() => (
  <EditProvider>
    <Explorer />
  </EditProvider>
));
