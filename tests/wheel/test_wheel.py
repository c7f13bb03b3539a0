"""What only the self-contained wheel has to get right. scripts/test-package installs it."""

import functools
import http.server
import itertools
import json
import os
import platform
import ssl
import subprocess
import sys
import threading
from importlib.metadata import files
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CONE = ROOT / "data/cone.tif"  # of 30 degrees

USES = {
    "clino": f"assert abs(clino.stats('{ROOT}/tests/faults/axes_in_km.nc')['statistics']['count'])"
    f"; clino.slope_file('{ROOT}/tests/cases/web_mercator.tif', 'slope.nc', preview='map.png')",
    "rasterio": "assert rasterio.crs.CRS.from_epsg(3857).is_projected"
    f"; assert rasterio.open('{CONE}').read(1).size",
    "osgeo.gdal": f"assert osgeo.gdal.Open('{CONE}').GetSpatialRef().IsProjected()",
    "netCDF4": f"assert netCDF4.Dataset('{ROOT}/tests/faults/axes_in_km.nc').variables",
}


def median_slope(dem, **environment):
    done = subprocess.run(
        ["clino", "stats", dem, "--json"], env=os.environ | environment, capture_output=True
    )
    report = json.loads(done.stdout)
    return report.get("error") or report["percentiles"]["p50"]


@pytest.mark.parametrize("order", list(itertools.permutations(USES)), ids="-".join)
def test_it_works_beside_other_gdals_in_any_order(order, tmp_path):
    script = "\n".join([f"import {name}" for name in order] + [USES[name] for name in order])
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_another_installations_data_and_plugins_are_ignored(tmp_path):
    (tmp_path / "proj.db").write_text("of another version")
    (tmp_path / "gdal_Other.so").write_text("of another version")
    names = ("PROJ_DATA", "PROJ_LIB", "GDAL_DATA", "GDAL_DRIVER_PATH")
    slope = median_slope(
        ROOT / "tests/cases/web_mercator.tif", **dict.fromkeys(names, str(tmp_path))
    )
    assert slope == pytest.approx(30, abs=0.02)


@pytest.mark.parametrize(
    ("driver", "name", "option"),
    [
        ("GTiff", "dem.tif", "COMPRESS=LERC_ZSTD"),
        ("GTiff", "dem.tif", "COMPRESS=LZMA"),
        ("netCDF", "dem.nc", "COMPRESS=DEFLATE"),
        ("Zarr", "dem.zarr", "COMPRESS=BLOSC"),
        ("HFA", "dem.img", "COMPRESSED=YES"),
        ("GPKG", "dem.gpkg", "TILE_FORMAT=TIFF"),
    ],
)
def test_it_reads_what_another_gdal_writes(tmp_path, driver, name, option):
    subprocess.run(
        ["gdal_translate", "-of", driver, "-co", option, CONE, tmp_path / name], check=True
    )
    assert median_slope(tmp_path / name) == pytest.approx(30, abs=0.05)


@pytest.mark.parametrize(
    "words",
    [
        "o.tif --format COG --co COMPRESS=DEFLATE",
        "o.gpkg --co BLOCKSIZE=128",
        "o.mbtiles --classes 20 --co TILE_FORMAT=PNG",
        "o.nc --co FORMAT=NC4",
        "o.pix --co INTERLEAVING=BAND",
        "o.img --co COMPRESSED=YES",
    ],
)
def test_it_writes_with_no_word_of_missing_data(tmp_path, words):
    """GDAL_DATA keeps GDAL from looking where it was built, which other machines lack."""
    done = subprocess.run(
        ["clino", "slope", CONE, *words.split(), "-q"],
        cwd=tmp_path,
        env=os.environ | {"GDAL_DATA": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_a_crs_may_be_one_that_gdals_data_files_define(tmp_path):
    done = subprocess.run(
        ["clino", "stats", CONE, "--crs", "DICT:esri_StatePlane_extra.wkt,1010", "--json"],
        env=os.environ | {"GDAL_DATA": str(tmp_path)},
        capture_output=True,
    )
    assert "error" not in json.loads(done.stdout)


def test_https_trusts_only_known_certificates(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    subprocess.run(
        [
            *request.split(),
            "-addext",
            "subjectAltName=IP:127.0.0.1",
            "-keyout",
            key,
            "-out",
            certificate,
        ],
        check=True,
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=CONE.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}/cone.tif"
        direct = {"no_proxy": "127.0.0.1", "GDAL_HTTP_RETRY_DELAY": "0.01"}
        with pytest.MonkeyPatch.context() as patch:
            for name in ("GDAL_CURL_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"):
                patch.delenv(name, raising=False)
            # Without a list of authorities, curl would complain of that instead.
            assert "self-signed" in median_slope(url, **direct)
            slope = median_slope(url, SSL_CERT_FILE=str(certificate), **direct)
        server.shutdown()
    assert slope == pytest.approx(30, abs=0.05)


def test_a_link_named_gdaldem_is_gdaldem(tmp_path):
    (tmp_path / "gdaldem").symlink_to(Path(sys.executable).with_name("clino"))
    subprocess.run([tmp_path / "gdaldem", "slope", CONE, tmp_path / "slope.tif", "-p"], check=True)
    assert (tmp_path / "slope.tif").exists()


def test_the_licences_come_along():
    texts = [str(path) for path in files("clino") if "licenses/bundled/" in str(path)]
    cuda = ["cuda-cudart"] if platform.machine() == "x86_64" else []
    for name in ("gdal", "proj", "netcdf", "hdf5", "libcurl", "openssl", "opencv", *cuda):
        assert any(f"/bundled/{name}" in path and "SPDX" not in path for path in texts), name
