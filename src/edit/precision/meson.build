edit_sources += files(
  'burin-demands.c',
  'burin-flow.c',
  'burin-measure-misfits.c',
  'burin-operator-roles.c',
  'burin-precision-plan.c',
  'burin-range-arithmetic.c',
  'burin-range-rules.c',
  'burin-ranges.c',
  'burin-reasons.c',
  'burin-retype.c',
  'burin-value-range.c',
  'burin-verdicts.c',
)
