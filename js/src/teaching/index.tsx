import { useSnapshot, useTrait } from "../shared/connection";
import { createWidget } from "../shared/createWidget";
import { ForestViewer } from "./ForestViewer";
import { GenerativeStory } from "./GenerativeStory";
import { GibbsStepper } from "./GibbsStepper";
import { PixelTopics } from "./PixelTopics";
import { RuleViewer } from "./RuleViewer";
import { Simplex } from "./Simplex";

const LESSONS = { ForestViewer, GenerativeStory, GibbsStepper, PixelTopics, RuleViewer, Simplex };

export default createWidget(function LessonWidget() {
  const [name] = useTrait("lesson");
  const snapshot = useSnapshot<never>();
  const Lesson = LESSONS[name];
  return (
    <div class="kd-lesson" data-lesson={name}>
      <Lesson snapshot={snapshot} />
    </div>
  );
});
