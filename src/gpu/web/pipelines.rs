//! Bounded caches of pipelines and bind groups.

use super::pool::Slot;
use crate::gpu::launch::{PARAMETER_WORDS, Shader};
use std::num::NonZeroU64;
use std::rc::Rc;

const PIPELINES: usize = 256;
const BIND_GROUPS: usize = 256;

/// Keeps the entries that were used last, latest first.
struct Recent<K, V>(Vec<(K, V)>);

impl<K: PartialEq + Clone, V> Recent<K, V> {
    fn get(&mut self, key: &K, limit: usize, make: impl FnOnce() -> V) -> &V {
        let entry = match self.0.iter().position(|(known, _)| known == key) {
            Some(at) => self.0.remove(at),
            None => (key.clone(), make()),
        };
        self.0.truncate(limit - 1);
        self.0.insert(0, entry);
        &self.0[0].1
    }
}

struct Pipeline {
    id: u32,
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::ComputePipeline,
}

pub struct Pipelines {
    made: u32,
    pipelines: Recent<Shader, Pipeline>,
    /// By the ids of the pipeline and the slots, and the parameters' offset.
    bind_groups: Recent<Vec<u32>, wgpu::BindGroup>,
}

const PARAMETER_SIZE: Option<NonZeroU64> = NonZeroU64::new(4 * PARAMETER_WORDS as u64);

impl Pipelines {
    pub fn new() -> Self {
        Self { made: 0, pipelines: Recent(Vec::new()), bind_groups: Recent(Vec::new()) }
    }

    /// `slots` says of each whether it is written.
    ///
    /// The parameters' `offset` is part of the bind group: Deno 2.8 reads the dynamic offsets that wgpu passes as 0.
    pub fn get(
        &mut self,
        device: &wgpu::Device,
        shader: &Shader,
        parameters: &Slot,
        offset: u32,
        slots: &[(Rc<Slot>, bool)],
    ) -> (&wgpu::ComputePipeline, &wgpu::BindGroup) {
        let pipeline = self.pipelines.get(shader, PIPELINES, || {
            self.made += 1;
            compile(device, shader, slots, self.made)
        });
        let mut key = vec![pipeline.id, parameters.id, offset];
        key.extend(slots.iter().map(|(slot, _)| slot.id));
        let group = self.bind_groups.get(&key, BIND_GROUPS, || {
            let entry = |binding: usize, buffer, offset, size| wgpu::BindGroupEntry {
                binding: binding as u32,
                resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size }),
            };
            let mut entries = vec![entry(0, &parameters.buffer, offset.into(), PARAMETER_SIZE)];
            slots.iter().for_each(|(slot, _)| entries.push(entry(entries.len(), &slot.buffer, 0, None)));
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.layout,
                entries: &entries,
            })
        });
        (&pipeline.pipeline, group)
    }
}

fn compile(device: &wgpu::Device, shader: &Shader, slots: &[(Rc<Slot>, bool)], id: u32) -> Pipeline {
    let entry = |binding: usize, ty| wgpu::BindGroupLayoutEntry {
        binding: binding as u32,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let mut entries = vec![entry(0, wgpu::BufferBindingType::Uniform)];
    for &(_, is_written) in slots {
        entries.push(entry(entries.len(), wgpu::BufferBindingType::Storage { read_only: !is_written }));
    }
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
    let layouts = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&layout)],
        ..Default::default()
    });
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(shader.source().into()),
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&layouts),
        module: &module,
        entry_point: Some("main"),
        compilation_options: Default::default(),
        cache: None,
    });
    Pipeline { id, layout, pipeline }
}
