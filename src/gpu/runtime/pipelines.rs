//! Bounded caches of pipelines and bind groups.

use super::pool::Slot;
use super::shader::{Launch, PARAMETER_WORDS};
use rustc_hash::FxBuildHasher;
use std::cell::OnceCell;
use std::num::{NonZeroU64, NonZeroUsize};
use std::rc::Rc;

pub type Recent<K, V> = lru::LruCache<K, V, FxBuildHasher>;

const PIPELINES: NonZeroUsize = NonZeroUsize::new(256).unwrap();
/// For each place in a submit.
const BIND_GROUPS: NonZeroUsize = NonZeroUsize::new(32).unwrap();

#[cfg(test)]
thread_local! {
    /// The text of each shader that has been compiled.
    pub static SOURCES: std::cell::RefCell<Vec<String>> = Default::default();
}

/// A variant of a shader. It is compiled within the first submit that uses it, where errors are caught.
pub struct Pipeline {
    id: u64,
    source: String,
    /// The number of each storage binding, and whether it is written.
    bindings: Vec<(u32, bool)>,
    compiled: OnceCell<(wgpu::BindGroupLayout, wgpu::ComputePipeline)>,
}

impl Pipeline {
    pub fn compiled(&self, device: &wgpu::Device) -> &(wgpu::BindGroupLayout, wgpu::ComputePipeline) {
        self.compiled.get_or_init(|| compile(device, self))
    }
}

pub struct Pipelines {
    made: u64,
    pipelines: Recent<Vec<usize>, Rc<Pipeline>>,
    /// For each place in a submit, by the ids of the pipeline and the slots.
    ///
    /// The place decides where the dispatch's parameters are, and that offset is part of the bind group: Deno 2.8 reads
    /// the dynamic offsets that wgpu passes as 0.
    bind_groups: Vec<Recent<Vec<u64>, wgpu::BindGroup>>,
}

impl Default for Pipelines {
    fn default() -> Self {
        Self { made: 0, pipelines: Recent::with_hasher(PIPELINES, FxBuildHasher), bind_groups: Vec::new() }
    }
}

impl Pipelines {
    pub fn for_launch(&mut self, launch: &Launch) -> Rc<Pipeline> {
        let make = || {
            self.made += 1;
            let bindings =
                launch.bound().iter().map(|(binding, _)| (binding.number.into(), binding.is_written)).collect();
            Rc::new(Pipeline { id: self.made, source: launch.source(), bindings, compiled: OnceCell::new() })
        };
        self.pipelines.get_or_insert(launch.key(), make).clone()
    }

    /// Sets the pipeline and the bind group of the dispatch at `place` in its submit.
    pub fn bind(
        &mut self,
        device: &wgpu::Device,
        pass: &mut wgpu::ComputePass,
        pipeline: &Pipeline,
        (parameters, place): (&Slot, usize),
        slots: &[Rc<Slot>],
    ) {
        const SIZE: u64 = 4 * PARAMETER_WORDS as u64;
        let (layout, compiled) = pipeline.compiled(device);
        let mut key = Vec::with_capacity(2 + slots.len());
        key.extend([pipeline.id, parameters.id]);
        slots.iter().for_each(|slot| key.push(slot.id));
        if place == self.bind_groups.len() {
            self.bind_groups.push(Recent::with_hasher(BIND_GROUPS, FxBuildHasher));
        }
        let group = self.bind_groups[place].get_or_insert(key, || {
            let entry = |binding, buffer, offset, size| wgpu::BindGroupEntry {
                binding,
                resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer,
                    offset,
                    size: NonZeroU64::new(size),
                }),
            };
            let mut entries = vec![entry(0, &parameters.buffer, SIZE * place as u64, SIZE)];
            for (&(number, _), slot) in pipeline.bindings.iter().zip(slots) {
                entries.push(entry(number, &slot.buffer, slot.offset, slot.capacity as u64));
            }
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
        });
        pass.set_pipeline(compiled);
        pass.set_bind_group(0, group, &[]);
    }
}

fn compile(device: &wgpu::Device, pipeline: &Pipeline) -> (wgpu::BindGroupLayout, wgpu::ComputePipeline) {
    #[cfg(test)]
    SOURCES.with_borrow_mut(|sources| sources.push(pipeline.source.clone()));
    let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let mut entries = vec![entry(0, wgpu::BufferBindingType::Uniform)];
    for &(number, is_written) in &pipeline.bindings {
        entries.push(entry(number, wgpu::BufferBindingType::Storage { read_only: !is_written }));
    }
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
    let layouts = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&layout)],
        ..Default::default()
    });
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl((&*pipeline.source).into()),
    });
    let compiled = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&layouts),
        module: &module,
        entry_point: Some("main"),
        compilation_options: Default::default(),
        cache: None,
    });
    (layout, compiled)
}
