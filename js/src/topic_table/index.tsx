import { useSnapshot } from "../shared/connection";
import { createWidget } from "../shared/createWidget";
import { EditProvider } from "../shared/EditProvider";
import { TopicTable } from "./TopicTable";
import type { TableSnapshot } from "./types";
import { useGestures } from "./useGestures";

function StandaloneTable() {
  return <TopicTable gestures={useGestures(useSnapshot<TableSnapshot>())} />;
}

export default createWidget(() => (
  <EditProvider>
    <StandaloneTable />
  </EditProvider>
));
