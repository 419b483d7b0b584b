//! The extensions that a file may require.

pub const DRACO: &str = "KHR_draco_mesh_compression";
pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub const VISIBILITY: &str = "KHR_node_visibility";

/// Compression is not undone, but it leaves each accessor's `min` and `max` readable.
const UNDERSTOOD: &[&str] =
    &[DRACO, INSTANCING, MESHOPT[0], MESHOPT[1], VISIBILITY, "KHR_mesh_quantization"];

/// These move no vertex. Names are whole, since a new material extension could displace surfaces.
const HARMLESS: &[&str] = &[
    // Materials.
    "ADOBE_materials_clearcoat_specular",
    "ADOBE_materials_clearcoat_tint",
    "ADOBE_materials_thin_transparency",
    "EXT_materials_bump",
    "KHR_blend",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_common",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_materials_volume_scatter",
    "KHR_techniques_webgl",
    "MOZ_lightmap",
    "NV_materials_mdl",
    // Textures.
    "EXT_texture_astc",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "MSFT_packing_normalRoughnessMetallic",
    "MSFT_packing_occlusionRoughnessMetallic",
    "MSFT_texture_dds",
    // Lights.
    "EXT_lights_area",
    "EXT_lights_ies",
    "EXT_lights_image_based",
    "KHR_lights_punctual",
    // Animation and behaviour, which are not played, and metadata.
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_structural_metadata",
    "GODOT_single_root",
    "KHR_animation_pointer",
    "KHR_interactivity",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

/// Refuses a file that requires anything else, because its meshes could be anywhere.
pub fn check(required: &[String]) -> Result<(), String> {
    let known = |name: &str| UNDERSTOOD.contains(&name) || HARMLESS.contains(&name);
    let unknown: Vec<_> =
        required.iter().filter(|name| !known(name)).map(|name| format!("{name:?}")).collect();
    match unknown.as_slice() {
        [] => Ok(()),
        [name] => Err(format!("it requires the extension {name}, which is not supported")),
        all => {
            Err(format!("it requires the extensions {}, which are not supported", all.join(", ")))
        }
    }
}
