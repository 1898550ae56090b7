# Not the paper's, and never tried: fewer updates than any task's DWM has at this scale.
objectives: {compact: {overrides: {updates: 15000, train: {refit: {updates: 40000}}}}}
