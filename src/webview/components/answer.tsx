import { useLayoutEffect, useMemo } from 'preact/hooks';
import { postToHost } from '../state/hostApi';
import type { TurnStore } from '../state/turnStore';
import { buildAnnotations } from './answerAnnotations';
import { Icon } from './controls';
import { hideHover, scheduleHideHover, showHover } from './hover';
import { Markdown } from './markdown';

/** The Markdown view owns the annotated elements, so their events are delegated to this component. */
export function Answer({ turn }: { turn: TurnStore }) {
  const result = turn.result.value;
  const locations = turn.citationLocations.value;
  const annotations = useMemo(
    () => result && buildAnnotations(turn.metadata.id, turn.text.peek(), result, locations),
    [result, locations],
  );
  // New annotations replace the element that a hover points to. A later effect could close the new element's hover.
  useLayoutEffect(() => annotations && hideHover, [annotations]);

  const findInteraction = ({ target }: Event, selector = '[data-interaction]') => {
    const element = (target as Element).closest<HTMLElement>(selector);
    return element && { element, ...annotations?.interactions[Number(element.dataset.interaction)] };
  };
  const handleEnter = (event: Event) => {
    const interaction = findInteraction(event);
    if (interaction?.hover) showHover(interaction.element, interaction.hover);
  };
  const handleLeave = (event: Event) => {
    if (findInteraction(event)?.hover) scheduleHideHover();
  };
  // The text of a failed claim has a hover, but a click on it only selects text.
  const activateElement = (event: Event, selector: string) => {
    const message = findInteraction(event, selector)?.message;
    if (message) postToHost(message);
  };
  return (
    <div
      class="answer"
      hidden={!turn.hasText.value}
      onPointerOver={handleEnter}
      onFocusIn={handleEnter}
      onPointerOut={handleLeave}
      onFocusOut={handleLeave}
      onClick={(event) => activateElement(event, ':is(a, button)[data-interaction]')}
      onKeyDown={(event) => event.key === 'Enter' && !event.repeat && activateElement(event, 'a[data-interaction]')}
    >
      <Markdown text={turn.text} isStreaming={!result} annotations={annotations} />
      {annotations?.limitMessage && (
        <div class="notice info">
          <Icon name="info" />
          <p>{annotations.limitMessage}</p>
        </div>
      )}
    </div>
  );
}
