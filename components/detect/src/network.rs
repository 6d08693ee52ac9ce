//! Runs ONNX models with tract.

use anyhow::{Context, Result, ensure};
use tract_onnx::pb::{ModelProto, tensor_shape_proto::dimension, type_proto};
use tract_onnx::prelude::*;

/// tract is fastest with a plan for one exact input shape, and each plan holds a copy of the weights.
const MAX_PLANS: usize = 6;

/// Channels, height and width.
pub type Shape = [usize; 3];

pub struct Network {
    model: ModelProto,
    plans: Vec<(Shape, Arc<TypedRunnableModel>)>,
}

pub struct Output {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

impl Network {
    pub fn load(mut onnx: &[u8]) -> Result<Self> {
        let model = tract_onnx::onnx().proto_model_for_read(&mut onnx).context("it is not an ONNX model")?;
        ensure!(model.graph.is_some(), "it is not an ONNX model");
        Ok(Self { model, plans: Vec::new() })
    }

    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.model.metadata_props.iter().find(|entry| entry.key == key).map(|entry| entry.value.as_str())
    }

    /// The input's size along an axis, where the model fixes it.
    pub fn input_size(&self, axis: usize) -> Option<usize> {
        let input = self.model.graph.as_ref()?.input.first()?;
        let type_proto::Value::TensorType(tensor) = input.r#type.as_ref()?.value.as_ref()?;
        match tensor.shape.as_ref()?.dim.get(axis)?.value {
            Some(dimension::Value::DimValue(size)) if size > 0 => size.try_into().ok(),
            _ => None,
        }
    }

    /// The first output for a batch of one image.
    pub fn run(&mut self, shape: Shape, input: &[f32]) -> Result<Output> {
        let batch = [1, shape[0], shape[1], shape[2]];
        let plan = match self.plans.iter().position(|(planned, _)| *planned == shape) {
            Some(index) => self.plans.remove(index).1,
            None => {
                let onnx = tract_onnx::onnx().with_ignore_output_shapes(true).with_ignore_value_info(true);
                let model = onnx.model_for_proto_model(&self.model)?;
                model.with_input_fact(0, f32::fact(batch).into())?.into_optimized()?.into_runnable()?
            }
        };
        self.plans.insert(0, (shape, plan.clone()));
        self.plans.truncate(MAX_PLANS);
        let outputs = plan.run(tvec![Tensor::from_shape(&batch, input)?.into()])?;
        let output = outputs.first().context("the model has no output")?.to_plain_array_view::<f32>()?;
        Ok(Output { shape: output.shape().to_vec(), values: output.iter().copied().collect() })
    }
}

/// The position and value of the largest score.
pub fn best(scores: impl IntoIterator<Item = f32>) -> (usize, f32) {
    scores.into_iter().enumerate().fold((0, f32::MIN), |best, next| if next.1 > best.1 { next } else { best })
}

/// The position of the largest logit, and its probability.
pub fn likeliest(logits: impl Iterator<Item = f32> + Clone) -> (usize, f32) {
    let (index, top) = best(logits.clone());
    (index, 1.0 / logits.map(|logit| (logit - top).exp()).sum::<f32>())
}
