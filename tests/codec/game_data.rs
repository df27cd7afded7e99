//! Records that hold a game's data: enums, wide integers, options, arrays, text and angles.

use std::f32::consts::{PI, TAU};

use posewire::heapless::{String, Vec as List};
use posewire::quantize::{DeadBand, Range};
use posewire::record::{Blank, Dequantize, Quantize, Record, RigidBody, RigidBodyLayout};
use posewire::{Backend, Quat, Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

posewire::record! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Team { Red = 10, Green = -3, Blue }

    #[derive(Clone, Debug, PartialEq)]
    enum Order { Hold, Follow { leader: u64 }, Guard { team: Team, posts: u8 = integer(1, 4) } }

    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Alone { Only }

    #[derive(Clone, Debug, PartialEq)]
    struct Stack as "stack" {
        item: u16 = bits(9),
        count: i64 = integer(-2, 99),
    }

    #[derive(Clone, Debug, PartialEq)]
    struct Player as "player" {
        account: u64,
        session: u64 = bits(40),
        balance: i64,
        name: String<10>,
        order: Order,
        alone: Alone,
        hands: [Option<Stack>; 2],
        rounds: List<u8, 3> = integer(5, 30),
        cursor: Option<Option<Vec3>>,
        aim: Quat = exact(),
    }

    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Turret as "turret" {
        yaw: f32 = angle(12),
        compass: f32 = wrapping(0.0, 360.0, 10),
        euler: Vec3 = angle(8),
    }

    #[derive(Debug, PartialEq)]
    struct Lock as "lock" {
        depth: Option<f32> = range(5.0, 9.0, 8),
        offset: Option<Vec3> = vector(-9.0, -1.0, 8),
        facing: Option<Quat>,
        count: u64 = integer(3, i32::MAX),
    }
}

fn player(rng: &mut SmallRng) -> Player {
    let mut name = String::new();
    for _ in 0..rng.random_range(0..12) {
        _ = name.push(['a', '\0', 'é', '船', '🚢'][rng.random_range(0..5)]);
    }
    let team = [Team::Red, Team::Green, Team::Blue][rng.random_range(0..3)];
    let guard = Order::Guard { team, posts: rng.random_range(1..=4) };
    let orders = [Order::Hold, Order::Follow { leader: rng.random() }, guard];
    let stack = |rng: &mut SmallRng| {
        let stack = Stack { item: rng.random_range(0..512), count: rng.random_range(-2..=99) };
        rng.random::<bool>().then_some(stack)
    };
    Player {
        account: rng.random(),
        session: rng.random::<u64>() >> 24,
        balance: rng.random::<i64>() >> rng.random_range(0..64),
        name,
        order: orders[rng.random_range(0..3)].clone(),
        alone: Alone::Only,
        hands: [stack(rng), stack(rng)],
        rounds: (0..rng.random_range(0..=3)).map(|_| rng.random_range(5..=30)).collect(),
        cursor: [None, Some(None), Some(Some(rng.random::<[f32; 3]>().into()))]
            [rng.random_range(0..3)],
        aim: rng.random::<[f32; 4]>().into(),
    }
}

fn levels<T: Record>(value: &T) -> Vec<u32> {
    let mut levels = vec![0; T::LAYOUT.level_count()];
    assert!(value.to_levels(&mut levels).is_clean());
    levels
}

#[test]
fn each_type_goes_as_the_lanes_that_the_wire_page_gives() {
    let layout = Player::LAYOUT.layout();
    let fields = layout.fields().iter().map(|field| format!("{}:{}", field.name, field.bits()));
    assert_eq!(
        fields.collect::<Vec<_>>().join(" "),
        "account.low:32 account.high:32 session.low:32 session.high:8 balance.low:32 \
         balance.high:32 name.len:4 name[0]:32 name[4]:32 name[8]:16 order:2 \
         order.Follow.leader.low:32 order.Follow.leader.high:32 order.Guard.team:2 \
         order.Guard.posts:2 alone:1 hands[0].is_some:1 hands[0].item:9 hands[0].count:7 \
         hands[1].is_some:1 hands[1].item:9 hands[1].count:7 rounds.len:2 rounds[0]:5 rounds[1]:5 \
         rounds[2]:5 cursor.is_some:1 cursor.some.is_some:1 cursor.some.x:32 cursor.some.y:32 \
         cursor.some.z:32 \
         aim.x:32 aim.y:32 aim.z:32 aim.w:32"
    );
    let name = "Ahoy!".try_into().unwrap();
    let order = Order::Guard { team: Team::Green, posts: 4 };
    let player = Player { account: 7 << 32 | 9, balance: -2, name, order, ..Player::blank() };
    let expected = [9, 7, 0, 0, !1, !0, 5, 0x796F_6841, 0x21, 0, 2, 0, 0, 1, 3, 0];
    assert_eq!(levels(&player)[..16], expected);
}

#[test]
fn all_of_it_comes_back_exactly_over_whatever_was_there() {
    const { assert!(Player::LAYOUT.layout().is_exact() && !Turret::LAYOUT.layout().is_exact()) };
    let rng = &mut SmallRng::seed_from_u64(1);
    let sent: Vec<_> = (0..100).map(|_| player(rng)).collect();
    for layout in Backend::available().map(|backend| Player::LAYOUT.with_backend(backend)) {
        let mut wire = vec![0; sent.len() * layout.bytes()];
        let mut received: Vec<_> = sent.iter().map(|_| player(rng)).collect();
        assert!(layout.encode(&sent, &mut wire).unwrap().tally.is_clean());
        layout.decode(&wire, &mut received).unwrap();
        assert_eq!(received, sent);
    }
    assert!(sent.iter().all(|player| Player::from_levels(&levels(player)) == *player));
}

#[test]
fn any_levels_give_a_value_that_can_be_sent_again() {
    let rng = &mut SmallRng::seed_from_u64(2);
    for _ in 0..500 {
        let wild = [(); 35].map(|()| rng.random::<u32>() >> rng.random_range(2..32));
        let player = Player::from_levels(&wild);
        assert_eq!(Player::from_levels(&levels(&player)), player);
    }
    let mut cut = levels(&Player { name: "ab船".try_into().unwrap(), ..Player::blank() });
    cut[6] -= 1;
    assert_eq!(Player::from_levels(&cut).name, "ab");
}

#[test]
fn what_is_absent_is_not_counted_and_leaves_no_trace() {
    let blank = Lock::blank();
    assert_eq!(Lock::from_levels(&levels(&blank)), Lock { count: 3, ..blank });
    let mut player = Player { name: "secret".try_into().unwrap(), ..Player::blank() };
    player.rounds.push(17).unwrap();
    player.name.clear();
    player.rounds.clear();
    assert_eq!(levels(&player), levels(&Player::blank()));
}

#[test]
fn a_wide_integer_beyond_its_bounds_is_clamped_and_counted_once() {
    for (count, bound) in [(i64::MIN, -2), (-3, -2), (100, 99), (1 << 32, 99)] {
        let mut stack = [Stack { item: 0, count }];
        assert_eq!((Stack::LAYOUT.round(&mut stack).clamped, stack[0].count), (1, bound));
    }
    let mut lock = [Lock { count: 1 << 31, ..Lock::blank() }];
    assert_eq!((Lock::LAYOUT.round(&mut lock).clamped, lock[0].count), (1, i32::MAX as u64));
}

#[test]
fn an_angle_wraps_and_is_never_clamped() {
    let apart = |a: f32, b: f32, turn: f32| {
        let ahead = (f64::from(a) - f64::from(b) % f64::from(turn)).rem_euclid(turn.into());
        ahead.min(f64::from(turn) - ahead) as f32
    };
    let errors = [(-PI, PI, 12), (0.0, 360.0, 10), (-PI, PI, 8)]
        .map(|(min, max, bits)| Range::new(min, max, bits).unwrap().max_error());
    let rng = &mut SmallRng::seed_from_u64(3);
    let edges = [0.0, PI, -PI, PI.next_up(), TAU, -1e-9, 360.0, 720.0, -360.0, 1e9, f32::MIN];
    for value in edges.into_iter().chain((0..2000).map(|_| rng.random_range(-900.0..900.0))) {
        let mut turret = [Turret { yaw: value, compass: value, euler: Vec3::Y * value }];
        assert!(Turret::LAYOUT.round(&mut turret).is_clean());
        let [Turret { yaw, compass, euler }] = turret;
        assert!(yaw.abs() <= PI && (0.0..=360.0).contains(&compass));
        let found = [(yaw, TAU), (compass, 360.0), (euler.y, TAU)];
        for ((found, turn), error) in found.into_iter().zip(errors) {
            assert!(apart(found, value, turn) <= error, "{value} came back as {found}");
        }
    }
    let mut broken = [Turret { yaw: f32::INFINITY, ..Turret::blank() }];
    assert_eq!(Turret::LAYOUT.round(&mut broken).non_finite, 1);
}

#[test]
fn a_dead_band_holds_an_angle_of_many_turns() {
    let turret = |steps: f32| Turret { yaw: 3.0 * TAU + steps * TAU / 4094.0, ..Turret::blank() };
    let (previous, mut held) = (levels(&turret(0.4)), [0; 5]);
    assert_ne!(levels(&turret(0.6)), previous);
    Turret::LAYOUT.quantize_steady(&[turret(0.6)], 0, &previous, DeadBand::DEFAULT, &mut held);
    assert_eq!(held[..], previous);
}

#[test]
fn a_rigid_body_goes_exactly_or_rounded_or_as_its_velocities() {
    let body = RigidBody {
        position: Vec3::new(1.01, -200.0, 3.0),
        rotation: Quat::from_axis_angle(Vec3::Z, 1.0),
        velocity: Vec3::new(0.0, -9.81, 100.0),
        angular_velocity: Vec3::new(40.0, 0.1, 0.0),
    };
    assert_eq!(RigidBody::from_levels(&levels(&body)), body);

    let (whole, moving) = (RigidBodyLayout::DEFAULT, RigidBodyLayout::DEFAULT.velocities_only());
    assert_eq!((RigidBody::LAYOUT.bits(), whole.bits(), moving.bits()), (416, 158, 78));
    let (mut all, mut part) = ([body], [body]);
    assert!(whole.round(&mut all).is_clean() && moving.round(&mut part).is_clean());
    let [all] = all;
    assert!(all.position != body.position && all.position.distance(body.position) < 0.028);
    assert!(all.rotation.dot(body.rotation) > 0.999_99);
    assert!(all.velocity.x == 0.0 && all.velocity.distance(body.velocity) < 0.014);
    assert!(all.angular_velocity.distance(body.angular_velocity) < 0.028);
    assert_eq!(part, [RigidBody { position: body.position, rotation: body.rotation, ..all }]);
}

#[test]
fn vectors_have_the_usual_operators() {
    let mut vector: Vec3 = [Vec3::X, 2.0 * Vec3::Y, Vec3::Z * 4.0].into_iter().sum();
    vector += Vec3::ONE;
    vector *= Vec3::new(3.0, 2.0, 1.0);
    vector -= Vec3::Z;
    vector /= 2.0;
    assert_eq!((vector, vector / vector), (Vec3::new(3.0, 3.0, 2.0), Vec3::ONE));
    assert_eq!(Vec3::X.lerp(Vec3::Y, 0.25), Vec3::new(0.75, 0.25, 0.0));
}
