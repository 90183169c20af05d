// Type-ahead, as an ARIA combobox. On another site:
// <script src="https://HOST/search/typeahead.js" data-site="example.gov" data-input="#query" defer></script>
(() => {
  'use strict';
  const script = document.currentScript;
  const searchgov = window.usasearch_config || {};
  const site = script.dataset.site || searchgov.siteHandle;
  const boxes = script.dataset.input ||
    (script.dataset.site ? 'input[type=search], input[name=q], input[name=query]' : site ? '.usagov-search-autocomplete' : '[data-suggest]');

  // Styles are set here, which needs no stylesheet and passes any Content-Security-Policy.
  function element(tag, attributes, style) {
    const made = document.createElement(tag);
    for (const name in attributes) made.setAttribute(name, attributes[name]);
    made.style.cssText = style;
    return made;
  }

  function enhance(input, n) {
    if (input.getAttribute('role') === 'combobox') return;
    const spanish = (input.closest('[lang]')?.lang || '').startsWith('es');
    const id = 'packsearch-suggestions-' + n;
    const list = element('ul', { id, role: 'listbox', 'aria-label': spanish ? 'Sugerencias' : 'Suggestions' },
      'display:none;position:absolute;z-index:1000;box-sizing:border-box;margin:0;padding:0;list-style:none;' +
      'color:#1b1b1b;background:#fff;border:1px solid #565c65;box-shadow:0 4px 8px #0003');
    const status = element('span', { 'aria-live': 'polite' },
      'position:absolute;width:1px;height:1px;overflow:hidden;clip-path:inset(50%)');
    const attributes = { role: 'combobox', autocomplete: 'off', 'aria-autocomplete': 'list', 'aria-controls': id, 'aria-expanded': false };
    for (const name in attributes) input.setAttribute(name, attributes[name]);
    input.parentNode.append(list, status);
    let items = [], active = -1, timer, request;

    function highlight(index) {
      active = index;
      [...list.children].forEach((option, i) => {
        option.setAttribute('aria-selected', i === active);
        option.style.background = i === active ? '#e7f0fa' : '';
        option.style.outline = i === active ? '2px solid #005ea2' : '';
      });
      if (active < 0) return input.removeAttribute('aria-activedescendant');
      input.setAttribute('aria-activedescendant', list.children[active].id);
      list.children[active].scrollIntoView({ block: 'nearest' });
    }

    function show(suggestions) {
      clearTimeout(timer);
      request?.abort();
      items = suggestions;
      list.replaceChildren(...items.map((item, i) => {
        const option = element('li', { id: id + '-' + i, role: 'option', dir: 'auto' }, 'margin:0;padding:.5em .75em;cursor:pointer;outline-offset:-2px');
        option.textContent = item;
        option.addEventListener('mousemove', () => active === i || highlight(i));
        option.addEventListener('click', () => choose(item));
        return option;
      }));
      Object.assign(list.style, {
        display: items.length ? 'block' : 'none', width: input.offsetWidth + 'px',
        left: input.offsetLeft + 'px', top: input.offsetTop + input.offsetHeight + 'px',
      });
      input.setAttribute('aria-expanded', items.length > 0);
      status.textContent = items.length ? `${list.getAttribute('aria-label')}: ${items.length}` : '';
      highlight(-1);
    }

    function choose(item) {
      show([]);
      input.value = item;
      if (searchgov.autoSubmitOnSelect !== false) input.form?.requestSubmit();
    }

    async function suggest() {
      if (input.value.trim().length < 2) return show([]);
      const url = new URL(input.dataset.suggest || '../search/suggest?site=' + encodeURIComponent(site), script.src);
      url.searchParams.set('q', input.value);
      const { signal } = request = new AbortController();
      try {
        show((await (await fetch(url, { signal })).json()).suggestions);
      } catch {
        if (!signal.aborted) show([]); // The box still works without suggestions.
      }
    }

    input.addEventListener('input', () => {
      clearTimeout(timer);
      request?.abort();
      highlight(-1);
      timer = setTimeout(suggest, 80);
    });
    input.addEventListener('keydown', event => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.isComposing) return;
      if (step && items.length) highlight((active + 1 + step + items.length + 1) % (items.length + 1) - 1);
      else if (step) suggest();
      else if (event.key === 'Enter' && active >= 0) choose(items[active]);
      else if (event.key === 'Escape' && items.length) show([]);
      else return;
      event.preventDefault();
    });
    input.addEventListener('blur', () => show([]));
    list.addEventListener('mousedown', event => event.preventDefault()); // Keeps the focus in the box.
    list.addEventListener('mouseleave', () => highlight(-1));
  }

  const start = () => document.querySelectorAll(boxes).forEach(enhance);
  if (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', start);
  else start();
})();
