/* Tree ensembles. Both ways of writing one down are read into the same forest, once. */

#include "ops/kernels/ml/burin-scores.h"

#include <stdatomic.h>

typedef enum { LEQ, LT, GTE, GT, EQ, NEQ, MEMBER, LEAF } Mode;
enum { AVERAGE, SUM, LEAST, MOST };

typedef struct {
  Mode mode;
  gboolean missing_is_true;
  gint64 feature, next[2]; /* where to go when the test is false and true */
  double threshold;
  gint64 first, count; /* of a set's members; for a leaf, @first is its first vote, or -1 */
} Node;

typedef struct {
  gint64 target;
  gint64 next;
  double weight;
} Vote;

typedef struct {
  gint64 n_nodes;
  gint64 n_roots;
  gint64 n_features;
  Node *nodes;
  Vote *votes;
  gint64 *roots;
  double *members;
  gboolean one_sided;
  gboolean all_positive;
} Forest;

static void
forest_free(gpointer data)
{
  Forest *forest = data;
  g_free(forest->nodes);
  g_free(forest->votes);
  g_free(forest->roots);
  g_free(forest->members);
  g_free(forest);
}

static gint64
in_range(BurinCall *c, const char *name, gint64 value, gint64 limit)
{
  burin_require(c, value >= 0 && value < limit,
                _("attribute “%s” holds %" PRId64 ", which is out of range"), name, value);
  return value;
}

static void
read_tests(BurinCall *c, Forest *forest, gint64 n, const char *thresholds_name)
{
  const double *thresholds = burin_reals(c, thresholds_name, n);
  const gint64 *features = burin_integers(c, "nodes_featureids", n);
  BurinInts missing = burin_setting_ints(c, "nodes_missing_value_tracks_true");
  for (gint64 i = 0; i < n; i++) {
    Node *node = &forest->nodes[i];
    if (node->mode == LEAF)
      continue;
    node->feature = in_range(c, "nodes_featureids", features[i], BURIN_MAX_ELEMENTS);
    node->threshold = thresholds[i];
    node->missing_is_true = i < missing.n && missing.at[i];
    forest->n_features = MAX(forest->n_features, node->feature + 1);
  }
}

static void
add_vote(Forest *forest, gint64 number, gint64 leaf, gint64 target, double weight)
{
  forest->votes[number] = (Vote){
      .target = target,
      .next = forest->nodes[leaf].first,
      .weight = weight,
  };
  forest->nodes[leaf].first = number;
  forest->all_positive &= weight >= 0;
  forest->one_sided &= target == forest->votes[0].target;
}

/* Version 5 numbers branches and leaves apart; here the leaves follow the branches. */
static void
read_numbered(BurinCall *c, Forest *forest, gint64 n_targets)
{
  static const char *const names[2][2] = {{"nodes_falsenodeids", "nodes_falseleafs"},
                                          {"nodes_truenodeids", "nodes_trueleafs"}};
  gint64 n = burin_list_count(c, "nodes_modes");
  gint64 n_leaves = burin_list_count(c, "leaf_weights");
  gint64 n_members = burin_list_count(c, "membership_values");
  gint64 member = 0;
  const double *modes = burin_reals(c, "nodes_modes", n);
  const double *weights = burin_reals(c, "leaf_weights", n_leaves);
  const gint64 *targets = burin_integers(c, "leaf_targetids", n_leaves);
  forest->members =
      g_memdup2(burin_reals(c, "membership_values", n_members), n_members * sizeof(double));
  forest->nodes = g_new0(Node, forest->n_nodes = n + n_leaves);
  forest->votes = g_new(Vote, n_leaves);
  for (gint64 i = 0; i < n; i++) {
    Node *node = &forest->nodes[i];
    node->mode = in_range(c, "nodes_modes", (gint64)fmin(fmax(modes[i], -1), 255), LEAF);
    node->first = member;
    while (node->mode == MEMBER && member < n_members && !isnan(forest->members[member++]))
      node->count++;
  }
  for (int side = 0; side < 2; side++) {
    const gint64 *next = burin_integers(c, names[side][0], n);
    const gint64 *is_leaf = burin_integers(c, names[side][1], n);
    for (gint64 i = 0; i < n; i++)
      forest->nodes[i].next[side] =
          (is_leaf[i] ? n : 0) + in_range(c, names[side][0], next[i], is_leaf[i] ? n_leaves : n);
  }
  read_tests(c, forest, n, "nodes_splits");
  for (gint64 i = 0; i < n_leaves; i++) {
    forest->nodes[n + i] = (Node){.mode = LEAF, .first = -1};
    add_vote(forest, i, n + i, in_range(c, "leaf_targetids", targets[i], n_targets), weights[i]);
  }
  BurinInts roots = burin_setting_ints(c, "tree_roots");
  forest->roots = g_new(gint64, roots.n);
  for (int i = 0; i < roots.n; i++)
    forest->roots[forest->n_roots++] = in_range(c, "tree_roots", roots.at[i], n);
}

typedef struct {
  gint64 tree;
  gint64 node;
  gint64 position;
} Name;

static int
compare_names(const void *first, const void *second)
{
  const Name *a = first;
  const Name *b = second;
  return a->tree != b->tree ? (a->tree > b->tree ? 1 : -1)
                            : (a->node > b->node) - (a->node < b->node);
}

static gint64
find_node(BurinCall *c, const Name *names, gint64 count, gint64 tree, gint64 node)
{
  const Name *found =
      bsearch(&(Name){.tree = tree, .node = node}, names, count, sizeof *names, compare_names);
  burin_require(c, found, _("tree %" PRId64 " has no node %" PRId64), tree, node);
  return found->position;
}

static Mode
parse_mode(BurinCall *c, const char *text)
{
  static const char *const names[] = {"BRANCH_LEQ", "BRANCH_LT",  "BRANCH_GTE",   "BRANCH_GT",
                                      "BRANCH_EQ",  "BRANCH_NEQ", [LEAF] = "LEAF"};
  for (Mode mode = LEQ; mode <= LEAF; mode++)
    if (g_strcmp0(names[mode], text) == 0)
      return mode;
  burin_refuse(c, _("“%s” is not a kind of tree node"), text);
}

/* The older operators name nodes by tree and id. */
static void
read_named(BurinCall *c, Forest *forest, gint64 n_targets)
{
  static const char *const lists[2][4] = {
      {"target_treeids", "target_nodeids", "target_ids", "target_weights"},
      {"class_treeids", "class_nodeids", "class_ids", "class_weights"}};
  const char *const *list = lists[c->n_outputs > 1];
  gint64 n = burin_list_count(c, "nodes_modes");
  gint64 n_votes = burin_list_count(c, list[0]);
  const gint64 *trees = burin_integers(c, "nodes_treeids", n);
  const gint64 *ids = burin_integers(c, "nodes_nodeids", n);
  const gint64 *next[] = {burin_integers(c, "nodes_falsenodeids", n),
                          burin_integers(c, "nodes_truenodeids", n)};
  BurinAttribute *modes = burin_setting_attribute(c, "nodes_modes");
  Name *names = burin_new(c, Name, n);
  for (gint64 i = 0; i < n; i++)
    names[i] = (Name){.tree = trees[i], .node = ids[i], .position = i};
  qsort(names, n, sizeof *names, compare_names);
  forest->n_nodes = n;
  forest->nodes = g_new(Node, (guint)n);
  forest->roots = g_new(gint64, (guint)n);
  forest->votes = g_new(Vote, n_votes);
  for (gint64 i = 0; i < n; i++) {
    Node *node = &forest->nodes[i];
    *node = (Node){
        .mode = parse_mode(c, burin_attribute_get_string(modes, i)->text),
        .first = -1,
    };
    for (int side = 0; node->mode != LEAF && side < 2; side++)
      node->next[side] = find_node(c, names, n, trees[i], next[side][i]);
    /* A tree's root is the node that is listed first. */
    forest->n_roots += i == 0 || names[i].tree != names[i - 1].tree;
    gint64 *root = &forest->roots[forest->n_roots - 1];
    *root = i > 0 && names[i].tree == names[i - 1].tree ? MIN(*root, names[i].position)
                                                        : names[i].position;
  }
  read_tests(c, forest, n, "nodes_values");

  const gint64 *vote_trees = burin_integers(c, list[0], n_votes);
  const gint64 *vote_nodes = burin_integers(c, list[1], n_votes);
  const gint64 *targets = burin_integers(c, list[2], n_votes);
  const double *weights = burin_reals(c, list[3], n_votes);
  for (gint64 i = 0; i < n_votes; i++)
    add_vote(forest, i, find_node(c, names, n, vote_trees[i], vote_nodes[i]),
             in_range(c, list[2], targets[i], n_targets), weights[i]);
}

static const Forest *
get_forest(BurinCall *c, gint64 n_targets)
{
  if (c->operation->cache)
    return c->operation->cache;
  /* The call owns the forest until all of it has been found sound. */
  Forest *forest = burin_own(c, g_new0(Forest, 1), forest_free);
  forest->one_sided = forest->all_positive = TRUE;
  (burin_setting(c, "tree_roots") ? read_numbered : read_named)(c, forest, n_targets);
  burin_keep_for_next_run(c, g_memdup2(forest, sizeof *forest), forest_free);
  *forest = (Forest){0};
  return c->operation->cache;
}

static gboolean
passes(const Forest *forest, const Node *node, double x)
{
  if (node->missing_is_true && isnan(x))
    return TRUE;
  switch (node->mode) {
  case LEQ:
    return x <= node->threshold;
  case LT:
    return x < node->threshold;
  case GTE:
    return x >= node->threshold;
  case GT:
    return x > node->threshold;
  case EQ:
    return x == node->threshold;
  case NEQ:
    return x != node->threshold;
  default:
    for (gint64 i = 0; i < node->count; i++)
      if (forest->members[node->first + i] == x)
        return TRUE;
    return FALSE;
  }
}

typedef struct {
  const Forest *forest;
  const BurinTensor *x;
  const BurinTensor *y;
  int aggregate;
  atomic_bool has_cycle;
} ForestJob;

/* Targets that get no vote are left as NaN. */
static void
score_samples(gint64 begin, gint64 end, gpointer data)
{
  ForestJob *job = data;
  const Forest *forest = job->forest;
  for (gint64 row = begin; row < end; row++) {
    const double *x = (double *)job->x->data + row * job->x->dims[1];
    double *scores = (double *)job->y->data + row * job->y->dims[1];
    for (gint64 tree = 0; tree < forest->n_roots; tree++) {
      const Node *node = &forest->nodes[forest->roots[tree]];
      for (gint64 depth = 0; node->mode != LEAF; depth++) {
        if (depth > forest->n_nodes) {
          job->has_cycle = TRUE;
          return;
        }
        node = &forest->nodes[node->next[passes(forest, node, x[node->feature])]];
      }
      for (gint64 i = node->first; i >= 0; i = forest->votes[i].next) {
        double weight = forest->votes[i].weight;
        double *score = &scores[forest->votes[i].target];
        if (isnan(*score))
          *score = weight;
        else if (job->aggregate == LEAST)
          *score = MIN(*score, weight);
        else if (job->aggregate == MOST)
          *score = MAX(*score, weight);
        else
          *score += weight;
      }
    }
  }
}

static const Forest *
run_forest(BurinCall *c, BurinTensor *y, int aggregate)
{
  ForestJob job = {
      .forest = get_forest(c, y->dims[1]),
      .x = burin_samples(c),
      .y = y,
      .aggregate = aggregate,
  };
  burin_require(c, job.forest->n_features <= job.x->dims[1],
                _("the trees need %" PRId64 " features"), job.forest->n_features);
  burin_fill(y, &(double){NAN});
  burin_parallel_for(y->dims[0], 50 * job.forest->n_roots, score_samples, &job);
  burin_require(c, !job.has_cycle, _("the branches of a tree form a cycle"));
  return job.forest;
}

static void
regressor_rule(BurinCall *c)
{
  burin_regressor_shape(c, burin_setting_int_or(c, "n_targets", 1));
}

static void
regress(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  gint64 width = y->dims[1];
  int aggregate =
      burin_setting(c, "aggregate_function")->text
          ? burin_setting_choice(c, "aggregate_function", "AVERAGE SUM MIN MAX")
          : in_range(c, "aggregate_function", burin_setting_int(c, "aggregate_function"), 4);
  const Forest *forest = run_forest(c, y, aggregate);
  const double *bases =
      burin_list_count(c, "base_values") ? burin_reals(c, "base_values", width) : NULL;
  BurinScoreTransform transform = burin_score_transform(c);
  for (double *scores = y->data; scores < (double *)y->data + y->count; scores += width) {
    for (gint64 i = 0; i < width; i++)
      scores[i] = (isnan(scores[i])       ? 0
                   : aggregate == AVERAGE ? scores[i] / (double)forest->n_roots
                                          : scores[i]) +
                  (bases ? bases[i] : 0);
    burin_transform_scores(transform, scores, width);
  }
}

static void
classifier_rule(BurinCall *c)
{
  burin_classifier_shape(c, burin_count_classes(c));
}

static void
classify(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 1, BURIN_DTYPE_FLOAT64);
  const Forest *forest = run_forest(c, y, SUM);
  gint64 width = y->dims[1];
  gint64 n_bases = burin_list_count(c, "base_values");
  gint64 *classes = burin_new(c, gint64, y->dims[0]);
  const double *bases = burin_reals(c, "base_values", MIN(n_bases, width));
  BurinScoreTransform transform = burin_score_transform(c);
  gboolean is_probability = forest->all_positive && transform != BURIN_SCORES_LOGISTIC;
  for (gint64 row = 0; row < y->dims[0]; row++) {
    double *scores = (double *)y->data + row * width;
    if (width == 2 && forest->one_sided) {
      double vote = fmax(scores[0], scores[1]);
      scores[0] = (isnan(vote) ? 0 : vote) + (n_bases ? bases[n_bases - 1] : 0);
      classes[row] = scores[0] > (is_probability ? 0.5 : 0);
      burin_complete_scores(transform, is_probability, scores);
      continue;
    }
    for (gint64 i = 0; i < width; i++)
      scores[i] = isnan(scores[i]) ? (i < n_bases ? bases[i] : -INFINITY)
                                   : scores[i] + (i < n_bases ? bases[i] : 0);
    classes[row] = burin_best_score(scores, width);
    for (gint64 i = 0; i < width; i++)
      scores[i] = scores[i] == -INFINITY ? 0 : scores[i];
    burin_transform_scores(transform, scores, width);
  }
  burin_output_labels(c, classes);
}

const BurinOperator burin_tree_operators[] = {
    {"TreeEnsemble", regressor_rule, regress},
    {"TreeEnsembleRegressor", regressor_rule, regress},
    {"TreeEnsembleClassifier", classifier_rule, classify},
    {NULL},
};
