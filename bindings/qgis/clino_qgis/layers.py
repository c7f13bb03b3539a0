"""Gives the command a layer as QGIS shows it, which may not be what its file says."""

from pathlib import Path

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureRequest,
    QgsFields,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsProcessingUtils,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsVectorFileWriter,
    QgsVectorLayer,
)


def crs_text(crs: QgsCoordinateReferenceSystem) -> str:
    return str(crs.toWkt(QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED))


def file_of(layer: QgsMapLayer) -> Path:
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    return Path(parts.get("path") or "")


def overrides_of(dem: QgsRasterLayer, band: int, nodata_is_given: bool) -> dict[str, str]:
    """Options for the CRS and the nodata value that were set in the layer's properties."""
    options = {}
    provider = dem.dataProvider()
    if dem.crs().isValid() and dem.crs() != provider.crs():
        options["crs"] = crs_text(dem.crs())
    if not nodata_is_given and (ranges := provider.userNoDataValues(band)):
        has_own = provider.sourceHasNoDataValue(band) and provider.useSourceNoDataValue(band)
        if has_own or len(ranges) > 1 or ranges[0].min() != ranges[0].max():
            raise QgsProcessingException(
                f"{dem.name()} has additional nodata values, but clino takes only one. Export the "
                "layer as a GeoTIFF, which marks them all alike, or give one as Src nodata."
            )
        options["src-nodata"] = repr(ranges[0].min())
    return options


def id_field(source: QgsProcessingFeatureSource) -> str:
    """The field in which saved() puts the IDs that QGIS has for the features."""
    name = "qgis_id"
    while source.fields().lookupField(name) >= 0:
        name += "_"
    return name


def saved(source: QgsProcessingFeatureSource, context: QgsProcessingContext) -> str:
    """A file of the features, after any selection, filter, join or unsaved edit."""
    # Not a GeoPackage, which fails on the repeated "fid"s of a merged layer.
    path: str = QgsProcessingUtils.generateTempFilename("features.fgb")
    fields = QgsFields(source.fields())
    # QgsField takes its type from one enum in QGIS 3.22 and from another in 4. A URI suits both.
    fields.extend(QgsVectorLayer(f"None?field={id_field(source)}:long", "", "memory").fields())
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = "FlatGeobuf"
    options.layerOptions = ["SPATIAL_INDEX=NO"]
    writer = QgsVectorFileWriter.create(
        path, fields, source.wkbType(), source.sourceCrs(), context.transformContext(), options
    )
    unchecked = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
    for feature in source.getFeatures(QgsFeatureRequest(), unchecked):
        copy = QgsFeature(fields)
        copy.setGeometry(feature.geometry())
        copy.setAttributes([*feature.attributes(), feature.id()])
        if not writer.addFeature(copy):
            break
    if writer.hasError() != QgsVectorFileWriter.WriterError.NoError or not writer.flushBuffer():
        raise QgsProcessingException(f"Cannot copy {source.sourceName()}: {writer.errorMessage()}")
    return path
