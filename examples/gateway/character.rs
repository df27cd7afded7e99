//! Stands in for an engine's animator. The conformance run plays it too, so it has no use of `std`.

use posewire::scene::Parameter;
use posewire::sync::{Controller, ControllerParameter, LayerState, LayeredAnimator, name_hash};

pub(crate) const ATTACK: i32 = name_hash("Attack");
pub(crate) const CONTROLLER: Controller = Controller::new(
    &[ControllerParameter::float(name_hash("Speed")), ControllerParameter::trigger(ATTACK)],
    1,
);

/// One layer, a speed, and a count of the attacks that were triggered.
#[derive(Default)]
pub(crate) struct Character {
    pub(crate) speed: f32,
    pub(crate) layer: LayerState,
    pub(crate) attacks: u32,
}

impl LayeredAnimator for Character {
    fn parameter(&self, _: u8) -> Parameter {
        Parameter::Float(self.speed)
    }

    fn set_parameter(&mut self, _: u8, value: Parameter) {
        if let Parameter::Float(speed) = value {
            self.speed = speed;
        }
    }

    fn set_trigger(&mut self, _: i32) {
        self.attacks += 1;
    }

    fn reset_trigger(&mut self, _: i32) {}

    fn layer(&self, _: u8) -> LayerState {
        self.layer
    }

    fn set_layer_weight(&mut self, _: u8, weight: f32) {
        self.layer.weight = weight;
    }

    fn play(&mut self, _: u8, state: i32, time: f32) {
        (self.layer.state, self.layer.time) = (state, time);
    }

    fn cross_fade(&mut self, layer: u8, state: i32, _: f32, _: f32) {
        self.play(layer, state, 0.0);
    }
}
