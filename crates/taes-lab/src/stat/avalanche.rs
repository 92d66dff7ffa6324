//! The strict avalanche criterion: each input bit should flip each output bit half of the time.

use super::common::{Common, Engine, Report, count, verdict};
use super::flip::{Input, flipped};
use crate::output::csv;
use crate::plot::HeatMap;
use serde_json::json;
use statrs::distribution::{Binomial, DiscreteCDF};
use taes::Block;
use taes_study::histogram::is_flagged;
use taes_study::subject::{Keyed, Random, Subject, difference};
use taes_terminal::Error;

#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct Options {
    /// The input whose bits are flipped
    #[arg(long, value_name = "INPUT", default_value = "tweak")]
    flip: Input,

    /// Random keys, each with a random block and tweak: the trials in each cell
    #[arg(long, value_name = "N", default_value = "10000", value_parser = count)]
    keys: u32,

    #[command(flatten)]
    engine: Engine,

    #[command(flatten)]
    common: Common,
}

struct Matrix {
    trials: u32,
    /// A row for each input bit, a column for each output bit.
    flips: Vec<[u32; 128]>,
}

struct Cell {
    input_bit: usize,
    output_bit: usize,
    rate: f64,
    /// The chance that an ideal cipher has some cell this far from one half.
    p: f64,
}

pub fn run(options: &Options) -> Result<(), Error> {
    let common = &options.common;
    let subject = options.engine.subject(common.bits)?;
    let mut random = common.begin()?;
    let matrix = Matrix::measure(subject, options.flip, options.keys, &mut random)?;

    let input = options.flip.name();
    let (name, rates, worst) = (subject.name(), matrix.rates(), matrix.worst());
    let (cells, bias) = (128 * rates.len(), (worst.rate - 0.5).abs());
    // The standard deviation of an ideal cell's rate.
    let sigma = 0.5 / f64::from(matrix.trials).sqrt();
    let line = |(cell, rate)| format!("{},{},{rate}", cell / 128, cell % 128);
    let lines = (0_usize..).zip(rates.iter().flatten()).map(line);
    let report = Report {
        title: format!("{name}: how often a {input} bit flips an output bit"),
        csv: csv("input_bit,output_bit,flip_rate", lines),
        summary: [
            format!("Cells:      {cells}, of {} trials each", matrix.trials),
            format!(
                "Worst cell: {input} bit {}, output bit {}, rate {:.4}",
                worst.input_bit, worst.output_bit, worst.rate
            ),
            format!(
                "Distance:   {:.1} deviations from 1/2; the worst of so many by chance is near 4",
                bias / sigma
            ),
            format!("Verdict:    {}", verdict(Some(worst.p))),
        ]
        .join("\n"),
        json: json!({
            "flip": input,
            "samples": matrix.trials,
            "worst": { "input_bit": worst.input_bit, "output_bit": worst.output_bit, "rate": worst.rate },
            "worst_p": worst.p,
            "flagged": is_flagged(worst.p),
            "matrix": rates,
        }),
        panels: vec![HeatMap {
            x_axis: "output bit".into(),
            y_axis: format!("{input} bit"),
            middle: 0.5,
            // The scale spans at least six deviations, so that mere noise stays pale.
            reach: bias.max(6.0 * sigma).min(0.5),
            rows: rates,
        }],
    };
    common.publish(report, &random)
}

impl Matrix {
    fn measure(
        subject: Subject,
        input: Input,
        trials: u32,
        random: &mut Random,
    ) -> Result<Matrix, Error> {
        let encrypt = |cipher: &Keyed, tweak: &Block, block: Block| {
            let mut blocks = [block];
            cipher.encrypt(tweak, &mut blocks).map(|()| blocks[0])
        };
        let mut flips = match input {
            Input::Key => vec![[0; 128]; subject.bits],
            Input::Tweak | Input::Plaintext => vec![[0; 128]; 128],
        };
        for _ in 0..trials {
            let (key, tweak, block) = (random.key(subject.bits), random.block(), random.block());
            let cipher = subject.keyed(&key)?;
            let base = encrypt(&cipher, &tweak, block)?;
            for (bit, row) in flips.iter_mut().enumerate() {
                let other = match input {
                    Input::Tweak => encrypt(&cipher, &flipped(tweak, bit), block),
                    Input::Key => {
                        encrypt(&subject.keyed(&flipped(key.clone(), bit))?, &tweak, block)
                    }
                    Input::Plaintext => encrypt(&cipher, &tweak, flipped(block, bit)),
                };
                let changed = difference(&base, &other?).to_le_bytes();
                for (cells, byte) in row.as_chunks_mut::<8>().0.iter_mut().zip(changed) {
                    (0..8).for_each(|bit| cells[bit] += u32::from(byte & (1 << bit) != 0));
                }
            }
        }
        Ok(Matrix { trials, flips })
    }

    fn rate(&self, flips: u32) -> f64 {
        f64::from(flips) / f64::from(self.trials)
    }

    fn rates(&self) -> Vec<Vec<f64>> {
        let rates = |row: &[u32; 128]| row.map(|flips| self.rate(flips)).into();
        self.flips.iter().map(rates).collect()
    }

    fn worst(&self) -> Cell {
        let cells = self.flips.as_flattened();
        let rarer_outcome = |index: &usize| cells[*index].min(self.trials - cells[*index]);
        let index = (0..cells.len()).min_by_key(rarer_outcome).unwrap_or(0);
        let ideal = Binomial::new(0.5, self.trials.into()).expect("1/2 is a probability");
        let one_cell = (2.0 * ideal.cdf(rarer_outcome(&index).into())).min(1.0);
        // 1 - (1 - p)^cells, in a form that does not round a tiny p to zero.
        let p = -((-one_cell).ln_1p() * cells.len() as f64).exp_m1();
        Cell {
            input_bit: index / 128,
            output_bit: index % 128,
            rate: self.rate(cells[index]),
            p,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matrix(bits: usize, input: Input, rounds: Option<usize>) -> Matrix {
        let subject = Subject::new(bits, taes::Backend::auto(), rounds).unwrap();
        Matrix::measure(subject, input, 200, &mut Random::new("1")).unwrap()
    }

    #[test]
    fn the_whole_cipher_passes_and_one_cut_short_is_flagged() {
        for (input, too_few) in [(Input::Tweak, 6), (Input::Key, 1), (Input::Plaintext, 1)] {
            assert!(!is_flagged(matrix(128, input, None).worst().p), "{input:?}");
            assert!(
                is_flagged(matrix(128, input, Some(too_few)).worst().p),
                "{input:?}"
            );
        }
        assert_eq!(matrix(192, Input::Key, None).flips.len(), 192);
    }

    #[test]
    fn rows_are_inputs_and_columns_are_outputs() {
        // In the tweak's own round a bit flips itself, and carries only upwards.
        for (bit, row) in matrix(128, Input::Tweak, Some(5)).flips.iter().enumerate() {
            assert_eq!(row[bit], 200);
            assert!(row[..bit].iter().all(|&flips| flips == 0));
        }
    }

    #[test]
    fn the_worst_cell_is_judged_among_all_cells() {
        let mut matrix = Matrix {
            trials: 20,
            flips: vec![[10; 128]; 128],
        };
        matrix.flips[3][7] = 20;
        let worst = matrix.worst();
        assert_eq!((worst.input_bit, worst.output_bit, worst.rate), (3, 7, 1.0));
        assert!((worst.p - (1.0 - (1.0 - 0.5f64.powi(19)).powi(16384))).abs() < 1e-9);
    }
}
