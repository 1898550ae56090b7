study: {adapt: {clips: [2], episodes: [2], cases: 4, updates: 2}}
objectives:
  compact:
    overrides:
      model: {width: 16}
      train: {batch_size: 16, refit: {updates: 3}}
      updates: 4
      cem: {samples: 8, elites: 3}
