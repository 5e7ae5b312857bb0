"""Axes, units and the order of rows are read as the input states them, or the call is refused."""

import collections
import pickle

import astropy.table
import astropy.units as u
import geopandas
import numpy as np
import pandas as pd
import pint
import polars as pl
import pyarrow as pa
import pytest
import shapely

import abut
import abut.dask

UNIT = [0, 0, 1, 1]
CORNERS = ["xmin", "ymin", "xmax", "ymax"]
LIBRARIES = [pd.DataFrame, pl.DataFrame, pa.table, astropy.table.Table]
BERLIN = pd.DataFrame({"lat": [52.5], "lon": [13.4]})
GERMANY = pd.DataFrame({"min_lon": [6], "min_lat": [47], "max_lon": [15], "max_lat": [55]})


def frame(names, *rows):
    return pd.DataFrame(list(rows), columns=names.split(","))


def refused(words):
    return pytest.raises(ValueError, match=words)


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("other", ["id", "r", "mass", "Unnamed: 0"])
def test_other_columns_are_no_axes(library, other):
    points = library({other: [10, 20], "x": [0, 1], "y": [0, 0]})
    assert abut.find_sphere_pairs(points, 1).tolist() == [[0, 1]]
    assert abut.neighbors(points, 2, quantities="D")[0].tolist() == [[1, 0]]
    assert abut.find_periodic_sphere_pairs(points, 1, cell=[50, 60])[0].tolist() == [[0, 1]]
    assert abut.find_sphere_impacts(points, 0.25, [[1, 0], [0, 0]])["t"].tolist() == [0.5]
    world = abut.World()
    world.add_spheres(points, 0, user=[7, 8])
    assert world.nearest(points)["user"].tolist() == [7, 8]


def test_one_frame_serves_as_centres_radii_and_deltas():
    balls = frame("vy,vx,r,x,y", [0, 4, 1, 0, 0], [0, 0, 1, 4, 0])
    assert abut.find_sphere_impacts(balls, balls.r, balls)["t"].tolist() == [0.5]
    assert abut.dask.find_sphere_pairs(balls, 2).compute().tolist() == [[0, 1]]


@pytest.mark.parametrize("names", ["a,b,c", "pc1,pc2,pc3", "u,v,w", "x,y,z", "xmin,ymin,zmin"])
def test_three_coordinates(names):
    assert abut.neighbors(frame(names, [0, 0, 0], [1, 2, 2]), 9, quantities="d")[0].tolist() == [3]


@pytest.mark.parametrize(
    "names", ["id,row,col", "x,y,height", "lon,lat,altitude", "east,north,up", "x,y,w,h"]
)
def test_what_may_or_may_not_be_an_axis_is_refused(names):
    with refused("the columns of centers"):
        abut.find_sphere_pairs(pd.DataFrame(0, index=[0], columns=names.split(",")), 0)


def test_a_lone_frame_keeps_its_order_of_axes_in_the_result():
    points = frame("z,y,x", [0, 0, 0], [1, 2, 3])
    assert abut.neighbors(points, 4, quantities="D")[0].tolist() == [[1, 2, 3]]
    assert abut.neighbors(points, 4, cell=[9, 9, 9], quantities="D")[0].tolist() == [[1, 2, 3]]


@pytest.mark.parametrize(
    "call",
    [
        lambda: abut.find_sphere_pairs(BERLIN, 0, boxes=GERMANY.to_numpy()),
        lambda: abut.find_sphere_pairs(BERLIN, 0, [52.5, 13.4], 0),
        lambda: abut.dask.find_sphere_pairs(BERLIN, 0, boxes=GERMANY.to_numpy()),
        lambda: abut.neighbors(frame("y,x", [0, 0]), 1, cell=[10, 20]),
        lambda: abut.find_sphere_impacts(frame("y,x", [0, 0]), 1, [1, 0]),
    ],
)
def test_plain_rows_beside_reordered_columns_are_refused(call):
    with refused("not in the order x, y"):
        call()


def test_unknown_names_in_two_orders_are_refused():
    with refused("in another order"):
        abut.find_sphere_pairs(frame("row,col", [0, 1]), 0, frame("col,row", [1, 0]), 0)


def test_a_world_holds_later_calls_to_what_its_objects_stated():
    world = abut.World()
    world.add_boxes(GERMANY, user=49)
    for each in (world, pickle.loads(pickle.dumps(world))):
        assert each.query_spheres(BERLIN, 0)["user"].tolist() == [49]
        assert each.query_spheres(BERLIN.iloc[0], 0)["user"].tolist() == [49]
        assert each.nearest(BERLIN)["user"].tolist() == [49]
        assert each.raycast(BERLIN, [1, 0])["user"].tolist() == [49]
        with refused("Metres on the globe"):
            each.query_spheres([0, 0], 250)
        with refused("Metres on the globe"):
            each.nearest([0, 0])

    world.clear()
    world.add_boxes(GERMANY.to_numpy())
    assert len(world.query_spheres([0, 0], 250)) == 1
    with refused("the world does not name its axes"):
        world.query_spheres(BERLIN, 0)

    world.clear()
    world.add_spheres(BERLIN, 0)
    assert len(world.query_spheres(BERLIN, 0)) == len(world.query_boxes(GERMANY)) == 1
    with refused("not in the order x, y"):
        world.query_spheres([52.5, 13.4], 0)


@pytest.mark.parametrize(
    "call",
    [
        lambda: abut.find_sphere_pairs(BERLIN, 250),
        lambda: abut.count_sphere_pairs(frame("stop_lon,stop_lat", [0, 0]), [250] * u.m),
        lambda: abut.neighbors(BERLIN, 250),
        lambda: abut.find_pairs(GERMANY, margin=250),
        lambda: abut.find_sphere_pairs([13, 52], 250, boxes=GERMANY),
        lambda: abut.dask.count_pairs(GERMANY, margin=250),
        lambda: abut.World(margin=250).add_boxes(GERMANY),
        lambda: abut.find_sphere_pairs(geopandas.GeoSeries([shapely.Point(0, 0)], crs=4326), 250),
    ],
)
def test_a_distance_on_the_globe_needs_the_recipe(call):
    with refused("Metres on the globe"):
        call()


def test_a_distance_may_be_stated_in_degrees():
    assert (
        abut.count_sphere_pairs(BERLIN, 1 * u.deg, frame("lon,lat", [15, 52.5], [16, 52.5]), 1 * u.deg) == 1
    )


def test_longitudes_that_are_counted_in_two_ways_are_refused():
    east, west = frame("lon,lat", [350, 0]), frame("lon,lat", [-10, 0])
    with refused("from -10 to 350"):
        abut.find_sphere_pairs(east, 0, west, 0)
    pairs, _ = abut.find_periodic_sphere_pairs(east, 0, west, 0, cell=[360, 0], periodic=[True, False])
    assert pairs.tolist() == [[0, 0]]


def test_shapes_that_may_meet_across_180_degrees_are_refused():
    corners = "min_lon,min_lat,max_lon,max_lat"
    ship_and_buoy = frame(corners, [179, 0, 180, 0], [-180, 0, -180, 0])
    with refused("across the edge of the map"):
        abut.find_pairs(ship_and_buoy)
    pairs, _ = abut.find_periodic_pairs(ship_and_buoy, cell=[360, 0], periodic=[True, False])
    assert pairs.tolist() == [[0, 1]]
    with refused("across the edge of the map"):
        abut.find_sphere_pairs(frame("lon,lat", [179.5, 0], [-179.5, 0]), 1 * u.deg)
    with refused("if it crosses 180 degrees"):
        abut.find_pairs(frame(corners, [170, 0, -170, 1]))
    assert abut.count_pairs(frame(corners, [-180, -90, 180, 90], [179, 0, 180, 0])) == 1

    fiji = shapely.MultiPolygon([shapely.box(177, -20, 180, -16), shapely.box(-180, -20, -178, -16)])
    with refused("explode"):
        abut.find_pairs(geopandas.GeoSeries([fiji, shapely.Point(31, -18)], crs=4326))


def tuple_of(name, fields):
    return collections.namedtuple(name, fields)  # noqa: PYI024


def test_named_tuples_are_read_by_their_names():
    Label = tuple_of("Label", "id xmin xmax ymin ymax")
    assert abut.find_pairs([Label(7, 0, 1, 5, 6), Label(8, 1, 2, 6, 7), Label(9, 3, 4, 5, 6)]).tolist() == [
        [0, 1]
    ]
    Spot, Place = tuple_of("Spot", "id x y"), tuple_of("Place", "lat lon")
    assert abut.count_sphere_pairs([Spot(10, 0, 0), Spot(20, 1, 0)], 1) == 1
    with refused("Metres on the globe"):
        abut.find_sphere_pairs([Place(52, 13), Place(-33, 151)], 250)
    with refused("a min and a max"):
        abut.find_pairs([tuple_of("Rect", "x y w h")(0, 0, 1, 1)])
    with refused("fields are not those of row 0"):
        abut.find_sphere_pairs([Place(0, 0), tuple_of("Other", "lon lat")(0, 0)], 0)
    world = abut.World(2)
    world.add_boxes(frame("min_lon,min_lat,max_lon,max_lat", [13, 52, 14, 53]))
    assert len(world.query_spheres(Place(52.5, 13.5), 0)) == 1


def boxes_in(unit):
    return pd.DataFrame([UNIT], columns=[f"{name} ({unit})" for name in CORNERS])


def test_units_must_agree():
    length = pint.UnitRegistry().Quantity
    assert abut.count_pairs(boxes_in("km"), boxes_in("kilometres")) == 1
    assert abut.count_pairs(boxes_in("km"), UNIT) == 1
    assert abut.count_pairs(UNIT * u.km, length(np.array(UNIT), "km"), margin=1 * u.km) == 1
    world = abut.World()
    world.add_boxes(boxes_in("km"))
    for call in [
        lambda: abut.find_pairs(boxes_in("km"), boxes_in("m")),
        lambda: abut.find_pairs(frame("xmin (km),ymin,xmax (m),ymax", UNIT)),
        lambda: abut.find_pairs(UNIT * u.km, UNIT * u.m),
        lambda: abut.find_pairs(UNIT * u.Mm, UNIT * u.mm),
        lambda: abut.find_pairs(UNIT * u.km, length(np.array(UNIT), "m")),
        lambda: abut.find_pairs(UNIT * u.km, margin=1 * u.m),
        lambda: abut.find_sphere_pairs([0, 0] * u.km, 1 * u.m),
        lambda: abut.find_sphere_pairs(frame("x_km,y_km", [0, 0]), pd.Series([1], name="r (m)")),
        lambda: abut.find_sphere_pairs(astropy.table.QTable({"x": [0] * u.km, "y": [0] * u.m}), 1),
        lambda: abut.find_impacts(UNIT * u.km, [1, 0] * u.m),
        lambda: abut.neighbors([0, 0] * u.nm, 1, cell=[9, 9] * u.m),
        lambda: world.query_boxes(boxes_in("m")),
    ]:
        with refused("convert them to one unit"):
            call()
    with refused("a list of quantities"):
        abut.find_pairs([UNIT * u.km, UNIT * u.m])


def test_axes_may_differ_in_unit_where_nothing_is_a_distance():
    notes = frame("xmin (s),ymin (Hz),xmax (s),ymax (Hz)", UNIT, UNIT)
    assert abut.count_pairs(notes) == 1
    with refused("margin is a distance"):
        abut.count_pairs(notes, margin=1)


def test_polygons_rotated_boxes_and_segments():
    with refused("corners of a polygon"):
        abut.find_pairs(frame("x1,y1,x2,y2,x3,y3,x4,y4", [0, 0, 1, 0, 1, 1, 0, 1]))
    with refused("row 1 of boxes: angle is not 0"):
        abut.find_pairs(frame("x1,y1,x2,y2,angle", [*UNIT, 0], [*UNIT, 30]))
    assert abut.count_pairs(frame("start_x,start_y,end_x,end_y", [0, 0, 2, 2], [3, 1, 1, 3])) == 1


@pytest.mark.parametrize("library", LIBRARIES)
def test_large_integers_beside_floats_are_not_rounded(library):
    start = 1_700_000_000_000_000_000
    columns = {"xmin": [start, start + 101], "xmax": [start + 100, start + 200]}
    with refused("is not exactly a float64"):
        abut.find_pairs(library({**columns, "ymin": [0.0, 0.0], "ymax": [1.0, 1.0]}))


@pytest.mark.parametrize(
    "library", [pl.DataFrame, pa.table, lambda columns: pd.DataFrame(columns, dtype="Int64")]
)
def test_gaps(library):
    boxes = library({name: [value, None, value] for name, value in zip(CORNERS, UNIT, strict=True)})
    assert abut.find_pairs(boxes, missing="skip").tolist() == [[0, 2]]
    assert abut.find_pairs(boxes, missing="skip", group_by="xmin").tolist() == [[0, 2]]
    with refused("row 1 of boxes"):
        abut.find_pairs(boxes)
    with refused("is not exactly a float64"):
        abut.find_pairs(library({name: [2**53 + 1, None] for name in CORNERS}), missing="skip")


@pytest.mark.parametrize(
    "boxes",
    [
        [UNIT, [None] * 4, UNIT],
        pd.DataFrame([UNIT, [pd.NA] * 4, UNIT]),
        np.ma.masked_equal([UNIT, [9] * 4, UNIT], 9),
    ],
)
def test_every_way_to_leave_a_row_out_is_skipped(boxes):
    assert abut.find_pairs(boxes, missing="skip", group_by=["a", pd.NA, "a"]).tolist() == [[0, 2]]


def test_rows_in_another_order_are_refused():
    table = frame("xmin,ymin,xmax,ymax,g", [*UNIT, 1], [*UNIT, 1], [*UNIT, 2])
    turned, points = table[::-1], table[::-1][["xmin", "ymin"]]
    for call in [
        lambda: abut.find_pairs(turned, group_by=table.g),
        lambda: abut.find_pairs(table, turned, group_by=table.g, other_group_by=table[["g"]]),
        lambda: abut.find_sphere_pairs(points, table.g),
        lambda: abut.neighbors(points, table.g),
        lambda: abut.find_impacts(turned, table[["xmax", "ymax"]]),
        lambda: abut.World().add_boxes(turned, user=table.g),
    ]:
        with refused("in another order"):
            call()
    assert abut.find_pairs(turned, group_by=table.g.loc[turned.index]).tolist() == [[1, 2]]
    assert abut.find_pairs(table[1:], group_by=pd.Series([5, 5])).tolist() == [[0, 1]]
    assert abut.count_pairs(table, turned) == 9


def test_a_lazy_frame_says_what_to_do():
    with refused(r"call collect\(\)"):
        abut.find_pairs(pl.LazyFrame(dict(zip(CORNERS, UNIT, strict=True))))


class Tensor:
    def __init__(self, values):
        array = np.array(values)
        self.export, self.device = array.__dlpack__, array.__dlpack_device__

    def __dlpack__(self, **options):
        return self.export(**options)

    def __dlpack_device__(self):
        return self.device()


def test_a_tensor_is_read_through_dlpack():
    assert abut.find_pairs(Tensor([UNIT] * 3), group_by=Tensor([1, 2, 1])).tolist() == [[0, 2]]
    assert abut.count_sphere_pairs(Tensor([[0.0, 0], [3, 0]]), Tensor([1.0, 2])) == 1


def test_geometries_are_read_by_their_bounds():
    layer = geopandas.GeoDataFrame(
        {"id": [5, 6, 7]}, geometry=[shapely.box(*UNIT), None, shapely.Point(1, 1)], crs=4326
    )
    assert abut.find_pairs(layer, missing="skip").tolist() == [[0, 2]]
    assert abut.find_sphere_pairs(layer.geometry[2:], 0, boxes=layer[:1]).tolist() == [[0, 0]]
    with refused("row 0 of centers: it is no point"):
        abut.find_sphere_pairs(layer, 0)
    with refused(r"to_crs\(\)"):
        abut.find_pairs(layer[:1], layer[:1].to_crs(3857))


def test_periodic_axes_need_a_cell():
    with refused("there is no cell"):
        abut.neighbors([[0, 0, 0]], 1, periodic=[True] * 3)
    assert len(abut.neighbors([[0, 0, 0], [0, 0, 0]], 1, periodic=[False] * 3)[0]) == 1
