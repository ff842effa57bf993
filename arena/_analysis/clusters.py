"""Which items count as one piece of evidence.

Items are one cluster if they share a `cluster_id`, are turns of one conversation, or ask the same question.
"""

import numpy as np

from arena._core.observations import Observations

#: A question with more answers than this is an instruction, such as "Review this essay", and its answers are
#: about different things.
_MOST_ANSWERS = "greatest(20, (SELECT count(*) FROM items) / 8)"

#: Items that share a `link` are in one cluster. An item's id links it to those that name it as their cluster.
_LINKS = rf"""
    WITH named AS (
        SELECT item_id, cluster_id FROM items WHERE cluster_id IS NOT NULL
        UNION ALL
        SELECT item_id, regexp_replace(item_id, '-turn\d+$', '') AS first_turn
        FROM item_codes WHERE contains(item_id, '-turn') AND first_turn <> item_id
    ), asked AS (
        SELECT item_id, answer, hash(lower(regexp_replace(trim(question), '\s+', ' ', 'g')), context) AS asks
        FROM items WHERE trim(question) <> ''
        QUALIFY count(*) OVER (PARTITION BY asks) > 1
    ), links AS (
        SELECT item_id, hash(cluster_id) AS link FROM named
        UNION SELECT cluster_id, hash(cluster_id) FROM named
        UNION SELECT item_id, IF(count(DISTINCT answer) OVER (PARTITION BY asks) > {_MOST_ANSWERS},
                                 hash(asks, answer), asks) FROM asked
    )
    SELECT item_id, dense_rank() OVER (ORDER BY item_id) - 1 AS item,
           dense_rank() OVER (ORDER BY link) - 1 AS link
    FROM links
"""


def define_clusters(observations: Observations) -> None:
    """Make the table `clusters(item_id, cluster)` of the items that may have company.

    `cluster` is the least id in the cluster, so `coalesce(cluster, item_id)` labels every item.
    """
    ids, item, link = observations.arrays(_LINKS)
    cluster = ids
    if len(ids):
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        size = int(item.max() + link.max()) + 2
        graph = coo_array((np.ones(len(item)), (item, item.max() + 1 + link)), shape=(size, size))
        component = connected_components(graph, directed=False)[1]
        _, first = np.unique(item, return_index=True)
        ids, component = ids[first], component[: len(first)]
        _, least, member = np.unique(component, return_index=True, return_inverse=True)
        cluster = ids[least][member]
    observations.db.execute("CREATE OR REPLACE TABLE clusters (item_id TEXT, cluster TEXT)")
    if len(ids):
        import pandas as pd

        observations.db.from_df(pd.DataFrame({"item_id": ids, "cluster": cluster})).insert_into("clusters")
