//! A client's ticks: its inputs, its events, its prediction and what it draws.

use core::ffi::c_void;

use bytemuck::must_cast;
use posewire::record::Codec;
use posewire::scene::Nodes;
use posewire::{DTransform, Transform};

use crate::argument::drain;
use crate::client::posewire_client;
use crate::connection::posewire_game_event;
use crate::error::{Fault, Result};
use crate::layout::posewire_layout;
use crate::receiver::posewire_event;
use crate::record::{dequantize, from_struct, quantize, to_struct};
use crate::scene::posewire_scene;
use crate::values::{posewire_dtransform, posewire_transform};

/// Takes `state`, a predicted record, through the tick with that number. It must do just what the
/// server does. It is called again for past ticks, so keep sounds and other effects out of it.
pub type posewire_step = Option<
    unsafe extern "C" fn(context: *mut c_void, state: *mut c_void, input: *const c_void, tick: u32),
>;

/// Says where in the world a predicted record is drawn. `transform` starts as the identity. A
/// correction glides there, unless `teleports` differs.
pub type posewire_place = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        state: *const c_void,
        transform: *mut posewire_transform,
    ),
>;

/// As `posewire_place`, in doubles.
pub type posewire_place_f64 = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        state: *const c_void,
        transform: *mut posewire_dtransform,
    ),
>;

/// The body of `posewire_client_predict`, whose arguments these must be. It gives `found`.
unsafe fn predict(
    posewire_client { client, types, .. }: &mut posewire_client,
    step: posewire_step,
    place: &dyn Fn(*const c_void) -> DTransform,
    context: *mut c_void,
    state: *mut c_void,
    size: usize,
) -> Result<bool> {
    let step = step.ok_or(Fault::Null.of(name!(step)))?;
    let (predicted, input) = (types.predicted()?, types.input()?);
    if !state.is_null() {
        predicted.check_record(state, size, name!(state))?;
    }
    let step = |levels: &mut [u32], keys: &[u32], tick| {
        let (mut record, keys) = (to_struct(predicted, levels), to_struct(input, keys));
        // SAFETY: the caller in C gave this function for this context and these types.
        unsafe { step(context, record.as_mut_ptr().cast(), keys.as_ptr().cast(), tick) };
        levels.iter_mut().zip(from_struct(predicted, &record)).for_each(|(to, new)| *to = new);
    };
    let place = |levels: &[u32]| place(to_struct(predicted, levels).as_ptr().cast());
    let levels = client.predict_levels(step, place);
    if let Some(levels) = levels.filter(|_| !state.is_null()) {
        checked!(dequantize, state, size, predicted, levels);
    }
    Ok(levels.is_some())
}

exports!(
    /// Begins the next tick if it is due, and gives its number in `tick`, which may be null. A frame
    /// may have any number, so call it until `begun` is false.
    ///
    /// These ticks are just far enough ahead of the server's for their inputs to arrive in time.
    /// After a hitch some are skipped, and after the server has paused some may come again.
    fn posewire_client_begin_tick(client: *mut posewire_client, tick: *mut u32, begun: *mut bool) {
        let (begun, tick) = (output!(begun).write(false), optional_output!(tick));
        if let Some(number) = object_mut!(client).client.begin_tick() {
            *begun = true;
            tick.write(number);
        }
    }

    /// Sets the input of the tick that was last begun, from a struct of `size` bytes. A tick that is
    /// given none has the last.
    fn posewire_client_set_input(client: *mut posewire_client, input: *const c_void, size: usize) {
        let posewire_client { client, types, .. } = object_mut!(client);
        let layout = types.input()?;
        client.set_input_levels(layout.levels(&checked!(quantize, input, size, layout)))?;
    }

    /// Sends `event`, a struct of `size` bytes, with the present tick, at which the server's game
    /// gets it. The game's description says whether it is reliable.
    fn posewire_client_send(
        client: *mut posewire_client,
        layout: *const posewire_layout,
        event: *const c_void,
        size: usize,
    ) {
        let (client, layout) = (&mut object_mut!(client).client, object!(layout));
        let levels = checked!(quantize, event, size, layout);
        client.send_levels(layout.layout(), layout.levels(&levels))?;
    }

    /// Says which entity the player is aiming at, or with 0 that none is. An entity that is seldom
    /// updated is drawn later than the rest, and the inputs and events that follow then tell the
    /// server that instant.
    fn posewire_client_aim_at(client: *mut posewire_client, id: u32) {
        object_mut!(client).client.aim_at(id);
    }

    /// Brings the player's predicted record up to the tick that was last begun, and replays the
    /// inputs if the server's has turned out to differ. Call it each frame. `step` and `place` must
    /// not throw, or use the client.
    ///
    /// The result goes to `state`, a struct of `size` bytes. Until the server has sent one, `found`
    /// is false and `state` is left alone. Either may be null.
    fn posewire_client_predict(
        client: *mut posewire_client,
        step: posewire_step,
        place: posewire_place,
        context: *mut c_void,
        state: *mut c_void,
        size: usize,
        found: *mut bool,
    ) {
        let (client, found) = (object_mut!(client), optional_output!(found));
        let place = place.ok_or(Fault::Null.of(name!(place)))?;
        let place = |record| {
            let mut at = must_cast(Transform::IDENTITY);
            // SAFETY: the caller in C gave this function for this context and this type.
            unsafe { place(context, record, &raw mut at) };
            must_cast::<_, Transform>(at).into()
        };
        // SAFETY: the caller in C has vouched for the arguments.
        found.write(unsafe { predict(client, step, &place, context, state, size) }?);
    }

    /// As `posewire_client_predict`, with a `place` in doubles.
    fn posewire_client_predict_f64(
        client: *mut posewire_client,
        step: posewire_step,
        place: posewire_place_f64,
        context: *mut c_void,
        state: *mut c_void,
        size: usize,
        found: *mut bool,
    ) {
        let (client, found) = (object_mut!(client), optional_output!(found));
        let place = place.ok_or(Fault::Null.of(name!(place)))?;
        let place = |record| {
            let mut at = DTransform::default().into();
            // SAFETY: the caller in C gave this function for this context and this type.
            unsafe { place(context, record, &raw mut at) };
            at.into()
        };
        // SAFETY: the caller in C has vouched for the arguments.
        found.write(unsafe { predict(client, step, &place, context, state, size) }?);
    }

    /// Takes up to `room` events from the server whose ticks the picture has reached, so that a hit
    /// is shown when its shot lands. Reliable events that are never taken fill the server's queue.
    fn posewire_client_take_events(
        client: *mut posewire_client,
        events: *mut posewire_game_event,
        room: usize,
        count: *mut usize,
    ) {
        let posewire_client { client, types, .. } = object_mut!(client);
        drain(outputs!(events, room), output!(count), || {
            client.next_event().map(|event| posewire_game_event::new(&event, types))
        })?;
    }

    /// As `posewire_client_take_events`, without waiting for the picture.
    fn posewire_client_take_events_early(
        client: *mut posewire_client,
        events: *mut posewire_game_event,
        room: usize,
        count: *mut usize,
    ) {
        let posewire_client { client, types, .. } = object_mut!(client);
        drain(outputs!(events, room), output!(count), || {
            client.next_event_early().map(|event| posewire_game_event::new(&event, types))
        })?;
    }

    /// Takes up to `room` of the entities that have come, changed or gone in the picture, removals
    /// first. What merely moves is not told of. `slot` is the node.
    fn posewire_client_take_changes(
        client: *mut posewire_client,
        changes: *mut posewire_event,
        room: usize,
        count: *mut usize,
    ) {
        let client = &mut object_mut!(client).client;
        drain(outputs!(changes, room), output!(count), || {
            client.next_change().map(|change| Ok(change.into()))
        })?;
    }

    /// Draws an entity that this client owns at `transform`, in its parent's space. Call it each
    /// frame, after advancing. At a handover the entity glides there.
    fn posewire_client_drive(
        client: *mut posewire_client,
        id: u32,
        transform: *const posewire_transform,
    ) {
        object_mut!(client).client.drive(id, must_cast::<_, Transform>(*input!(transform)));
    }

    /// As `posewire_client_drive`, in doubles.
    fn posewire_client_drive_f64(
        client: *mut posewire_client,
        id: u32,
        transform: *const posewire_dtransform,
    ) {
        object_mut!(client).client.drive(id, *input!(transform));
    }

    /// Gives where to draw an entity in the world this frame. The player is where it is predicted.
    /// If it is not to be drawn, `found` is false and `transform` is left alone.
    fn posewire_client_transform(
        client: *const posewire_client,
        id: u32,
        transform: *mut posewire_transform,
        found: *mut bool,
    ) {
        let drawn = object!(client).client.transform(id);
        let (transform, found) = (output!(transform), output!(found));
        found.write(drawn.map(|drawn| transform.write(must_cast(drawn))).is_some());
    }

    /// As `posewire_client_transform`, in doubles.
    fn posewire_client_transform_f64(
        client: *const posewire_client,
        id: u32,
        transform: *mut posewire_dtransform,
        found: *mut bool,
    ) {
        let drawn = object!(client).client.transform_f64(id);
        let (transform, found) = (output!(transform), output!(found));
        found.write(drawn.map(|drawn| transform.write(drawn.into())).is_some());
    }

    /// Writes this frame's picture to the first nodes of an engine's scene, for
    /// `posewire_hierarchy_update` to make matrices of. If the scene has `ids`, each is set to the
    /// entity to draw at that node, or 0 if there is none.
    fn posewire_client_draw(client: *const posewire_client, scene: *const posewire_scene) {
        let (client, ids) = (&object!(client).client, input!(scene).check_ids()?);
        let mut scene = input!(scene).check_unnamed()?;
        let (nodes, presenter, room) = (client.nodes(), client.presenter(), scene.count());
        if nodes.len() > room as usize {
            return Err(Fault::ShortBuffer(nodes.len()).of(name!(scene.count)));
        }
        client.draw(&mut scene);
        if let Some(ids) = ids {
            for (index, node) in (0..nodes.len()).zip(0..) {
                ids.set(
                    index,
                    presenter.id(node).filter(|_| presenter.is_placed(node)).unwrap_or(0),
                );
            }
        }
    }
);
