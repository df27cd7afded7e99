//! Every public error and counter can be logged, or this does not compile. `check_coverage.py` in
//! `targets/no-panic` keeps the list complete.

use posewire::{
    StorageError, bits, dump, motion, netcode, quantize, record, replicate, scene, sync,
};

const fn is_loggable<T: defmt::Format>() {}

const _: () = {
    is_loggable::<StorageError>();
    is_loggable::<bits::BitError>();
    is_loggable::<dump::DumpError>();
    is_loggable::<quantize::LayoutError>();
    is_loggable::<quantize::Tally>();
    is_loggable::<record::CodecError>();
    is_loggable::<record::HandshakeError>();
    is_loggable::<record::ManifestError>();
    is_loggable::<replicate::AckError>();
    is_loggable::<replicate::CaptureError>();
    is_loggable::<replicate::ReadError>();
    is_loggable::<replicate::SendError>();
    is_loggable::<replicate::HistoryCounters>();
    is_loggable::<replicate::ReceiverCounters>();
    is_loggable::<replicate::SenderCounters>();
    is_loggable::<scene::NodeCapacityError>();
    is_loggable::<scene::FrameError>();
    is_loggable::<scene::HierarchyError>();
    is_loggable::<scene::PrecisionError>();
    is_loggable::<scene::RigError>();
    is_loggable::<scene::AnimatorCounters>();
    is_loggable::<scene::PlacerCounters>();
    is_loggable::<scene::PublisherCounters>();
    is_loggable::<scene::RigCounters>();
    is_loggable::<motion::PlayoutCounters>();
    is_loggable::<motion::PresenterCounters>();
    is_loggable::<motion::RewinderCounters>();
    is_loggable::<motion::SmootherCounters>();
    is_loggable::<netcode::SetupError>();
    is_loggable::<netcode::NetError>();
    is_loggable::<netcode::ServerCounters>();
    is_loggable::<netcode::ClientCounters>();
    is_loggable::<sync::SyncError>();
    is_loggable::<sync::NetworkAnimatorCounters>();
    is_loggable::<sync::GatewayCounters>();
    is_loggable::<sync::Received>();
};
